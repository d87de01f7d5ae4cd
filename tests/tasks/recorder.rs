//! The flight recorder on this machine's own kernel.

use crate::common::{number, objects, rows, stderr, stdout};
use crate::helpers::{Process, row, shell};

#[test]
#[ignore = "needs root"]
fn root_one_recording_has_the_machine_and_its_processes() {
    let _spinner = Process::load("spin", "beside-cpus");
    let output = shell(
        "set -e -o pipefail
         $PMCTOP record -o - --with process --view system -I 200 -n 4 | tee both.pmc |
             $PMCTOP stat --replay - --by process -I 1h --format json
         $PMCTOP stat --replay both.pmc --by process -I 1h --format json
         $PMCTOP stat --replay both.pmc --format json",
    );
    assert!(output.status.success(), "{}", stderr(&output));
    let frames = objects(&stdout(&output));
    let [piped, processes, machine @ ..] = &frames[..] else {
        panic!("{frames:?}");
    };
    assert_eq!(piped, processes);
    let spinner = row(processes, "process", "beside-cpus").unwrap();
    assert!(number(&spinner["counts"]["task_clock"]) > 0.0, "{spinner}");
    assert_eq!(machine.len(), 4);
    assert!(machine.iter().all(|frame| !rows(frame, "cpu").is_empty()));
}
