//! Journals in a scratch folder, on registers in memory.

#![allow(clippy::unwrap_used)]

use std::collections::HashMap;
use std::io;
use std::sync::atomic::{AtomicU32, Ordering};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::catalog::built_in;

const PREFETCH: Register = 0x1a4;
const SELECT: Register = 0x186;

/// Four cores of a Haswell, one of which may drop writes.
struct Bench {
    registers: Mutex<HashMap<(CpuId, Register), u64>>,
    deaf_cpu: AtomicU32,
    folder: tempfile::TempDir,
}

impl RegisterFile for Bench {
    fn read(&self, cpu: CpuId, register: Register) -> io::Result<u64> {
        self.registers
            .lock()
            .unwrap()
            .get(&(cpu, register))
            .copied()
            .ok_or(io::ErrorKind::NotFound.into())
    }

    fn write(&self, cpu: CpuId, register: Register, value: u64) -> io::Result<()> {
        if cpu.0 != self.deaf_cpu.load(Ordering::Relaxed) {
            self.registers
                .lock()
                .unwrap()
                .insert((cpu, register), value);
        }
        Ok(())
    }
}

impl Bench {
    fn new(values: [u64; 4]) -> Arc<Self> {
        let registers = (0..)
            .zip(values)
            .map(|(core, value)| ((CpuId(2 * core), PREFETCH), value));
        let registers = Mutex::new(registers.collect());
        Arc::new(Self {
            registers,
            deaf_cpu: u32::MAX.into(),
            folder: tempfile::tempdir().unwrap(),
        })
    }

    fn limits(&self) -> Limits {
        let haswell = built_in().named("haswell").unwrap();
        Limits::new(
            [SELECT],
            &built_in().controls().of(&haswell, &["all"], |_| true),
        )
    }

    fn journal(self: &Arc<Self>) -> Journal {
        Journal::new(
            Some(self.folder.path()),
            self.clone(),
            self.limits(),
            Arc::default(),
        )
    }

    fn values(&self) -> [u64; 4] {
        [0, 2, 4, 6].map(|cpu| self.read(CpuId(cpu), PREFETCH).unwrap())
    }

    /// Sets or clears the L2 streamer's bit on every core.
    fn claims(&self, bit: u64) -> Vec<Claim> {
        let claim = |(core, value): (u32, u64)| Claim {
            purpose: Purpose::Control {
                name: "l2-stream".to_owned(),
                was: (value & 1).to_string(),
                now: bit.to_string(),
            },
            cpus: [2 * core].into_iter().collect(),
            register: PREFETCH,
            mask: 1,
            ours: vec![bit],
            unless: Vec::new(),
        };
        (0..).zip(self.values()).map(claim).collect()
    }
}

/// Ends a journal as `kill -9` would.
fn kill(journal: Journal) {
    let mut state = journal.state();
    state.is_closed = true;
    state.own = None;
}

#[test]
fn only_our_bits_go_back_each_to_its_own_value() {
    let bench = Bench::new([0, 1, 6, 9]);
    let journal = bench.journal();
    journal.change(bench.claims(1)).unwrap();
    assert_eq!(bench.values(), [1, 1, 7, 9]);
    bench.write(CpuId(0), PREFETCH, 5).unwrap();
    journal.close().unwrap();
    assert_eq!(bench.values(), [4, 1, 6, 9]);
    assert!(journal.change(bench.claims(1)).is_err());
}

#[test]
fn a_write_that_does_not_stick_undoes_the_rest_but_not_earlier_changes() {
    let bench = Bench::new([0, 1, 0, 0]);
    let journal = bench.journal();
    journal.change(bench.claims(1)).unwrap();
    bench.deaf_cpu.store(4, Ordering::Relaxed);
    assert!(
        journal
            .change(bench.claims(0))
            .unwrap_err()
            .to_string()
            .contains("on CPU 4")
    );
    assert_eq!(bench.values(), [1; 4]);
    assert_eq!(
        journal.own_changes()[0].to_string(),
        "l2-stream=1 on CPU 0,4,6"
    );
}

#[test]
fn a_failed_restore_is_retried_and_blocks_its_register_until_then() {
    let bench = Bench::new([0; 4]);
    let journal = bench.journal();
    journal.change(bench.claims(1)).unwrap();
    bench.deaf_cpu.store(2, Ordering::Relaxed);
    assert!(matches!(journal.close(), Err(Error::NotRestored(_))));
    assert_eq!(bench.values(), [0, 1, 0, 0]);
    assert!(
        bench
            .journal()
            .change(bench.claims(1))
            .unwrap_err()
            .to_string()
            .contains("could not put back")
    );
    bench.deaf_cpu.store(u32::MAX, Ordering::Relaxed);
    bench.journal().recover(Recovery::Abandoned).unwrap();
    assert_eq!(bench.values(), [0; 4]);
}

#[test]
fn a_journal_that_cannot_be_saved_means_no_write() {
    let bench = Bench::new([0; 4]);
    let journal = bench.journal();
    journal.claim(Vec::new()).unwrap();
    let name = journal.state().own.as_ref().unwrap().file.name();
    std::fs::create_dir(bench.folder.path().join(name + ".new")).unwrap();
    assert!(journal.change(bench.claims(1)).is_err());
    assert!(journal.write(CpuId(0), PREFETCH, 1, 1).is_err());
    assert_eq!(bench.values(), [0; 4]);
}

#[test]
fn what_is_kept_is_not_restored_from_under_a_running_process() {
    let bench = Bench::new([0; 4]);
    let keeper = bench.journal();
    let runner = bench.journal();
    keeper
        .change(bench.claims(1))
        .and_then(|()| keeper.keep_controls())
        .unwrap();
    runner.change(bench.claims(0)).unwrap();
    assert!(
        keeper
            .recover(Recovery::Everything)
            .unwrap_err()
            .to_string()
            .contains(&std::process::id().to_string())
    );
    runner.close().unwrap();
    assert_eq!(bench.values(), [1; 4]);
}

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

static LIMITS: std::sync::LazyLock<Limits> =
    std::sync::LazyLock::new(|| Bench::new([0; 4]).limits());

fn entries() -> impl Strategy<Value = Vec<Entry>> {
    let entry = (any::<bool>(), 0..4096u32, any::<[u64; 3]>(), ".{0,8}").prop_map(
        |(is_control, cpu, [mask, old, ours], was)| {
            let control = Purpose::Control {
                name: "l1d-ip".to_owned(),
                was,
                now: "off".to_owned(),
            };
            let (purpose, register, mask) = if is_control {
                (control, PREFETCH, 8)
            } else {
                (Purpose::Counting, SELECT, mask)
            };
            let cpus = [cpu].into_iter().collect();
            Entry {
                claim: Claim {
                    purpose,
                    cpus,
                    register,
                    mask,
                    ours: vec![ours & mask],
                    unless: Vec::new(),
                },
                old: old & mask,
            }
        },
    );
    prop::collection::vec(entry, 1..4)
}

proptest! {
    #![proptest_config(config(500))]

    #[test]
    fn a_journal_reads_back_whole_or_not_at_all(entries in entries(), cut in any::<prop::sample::Index>()) {
        let bytes = serde_json::to_vec(&entries).unwrap();
        prop_assert_eq!(LIMITS.parse(&bytes), Ok(entries));
        prop_assert!(LIMITS.parse(&bytes[..cut.index(bytes.len())]).is_err());
    }

    #[test]
    fn no_damage_makes_a_journal_name_other_bits(
        entries in entries(),
        damage in prop::collection::vec((any::<prop::sample::Index>(), prop_oneof![b'0'..=b'9', any::<u8>()]), 1..3),
    ) {
        let mut bytes = serde_json::to_vec(&entries).unwrap();
        damage.iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = *byte);
        for Entry { claim, old } in LIMITS.parse(&bytes).unwrap_or_default() {
            let is_allowed = if claim.is_control() { (claim.register, claim.mask) == (PREFETCH, 8) } else { claim.register == SELECT };
            prop_assert!(is_allowed && old & !claim.mask == 0);
        }
    }
}

proptest! {
    #![proptest_config(config(40))]

    /// Each process sets the bit, and then quits, is killed, or keeps it.
    #[test]
    fn any_series_of_processes_goes_back_to_the_start(
        start in prop::array::uniform4(0..16u64),
        processes in prop::collection::vec((0..2u64, 0..3), 1..6),
    ) {
        let bench = Bench::new(start);
        let mut kept = start;
        for (bit, ending) in processes {
            let journal = bench.journal();
            journal.recover(Recovery::Abandoned).unwrap();
            prop_assert_eq!(bench.values(), kept);
            journal.change(bench.claims(bit)).unwrap();
            match ending {
                0 => journal.close().unwrap(),
                1 => kill(journal),
                _ => {
                    journal.keep_controls().unwrap();
                    kept = start.map(|value| value & !1 | bit);
                }
            }
        }
        bench.journal().recover(Recovery::Everything).unwrap();
        prop_assert_eq!(bench.values(), start);
        prop_assert!(!Recovery::Everything.is_due(bench.folder.path()));
    }
}
