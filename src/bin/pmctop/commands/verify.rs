//! `pmctop verify`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser};
use pmctop_catalog::definitions::ValueUnit;
use pmctop_catalog::numbers::NumberList;
use pmctop_core::machine::Cpu;
use pmctop_core::output::Format;
use pmctop_core::output::text::human;
use pmctop_core::source::Choice;
use serde_json::{Value, json};

use crate::consent::Consent;
use crate::listing::Listing;
use crate::options::{OutputOptions, SourceOptions};
use crate::session::Session;
use crate::shutdown;
use crate::sink::tell;
use crate::verify::checks::{CHECKS, Check};
use crate::verify::{Bench, Measured, Outcome, prefetchers, show_progress};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sudo pmctop verify
  sudo pmctop verify instructions cycles --source msr
  sudo pmctop verify --prefetchers
  sudo pmctop verify --format json -o report.json")]
pub struct Verify {
    /// Run only these checks
    #[arg(value_name = "CHECK", ignore_case = true, value_delimiter = ',', value_parser = check_names())]
    checks: Vec<String>,
    /// Choose a CPU of each core type from these, as in 0-3,8
    #[arg(short = 'C', long, value_name = "LIST")]
    cpus: Option<NumberList>,
    /// How to reach the counters
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    source: Choice,
    /// More definitions: a file or a folder
    #[arg(long, value_name = "PATH")]
    load: Vec<PathBuf>,
    /// In place of the checks, switch each prefetcher on one core, and time what that changes
    #[arg(long, conflicts_with = "checks")]
    prefetchers: bool,
    #[command(flatten)]
    consent: Consent,
    #[command(flatten)]
    output: OutputOptions,
}

fn check_names() -> PossibleValuesParser {
    PossibleValuesParser::new(
        CHECKS
            .iter()
            .map(|check| PossibleValue::new(check.name).help(check.about)),
    )
}

/// One line of the report.
struct Finding {
    check: &'static str,
    cpu: Cpu,
    metric: &'static str,
    outcome: Outcome,
}

impl Finding {
    fn measured(&self) -> Option<&Measured> {
        match &self.outcome {
            Outcome::Measured(measured) => Some(measured),
            Outcome::NotAvailable(_) => None,
        }
    }

    fn result(&self) -> &'static str {
        self.measured().map_or("not available", |measured| {
            if measured.passes() { "pass" } else { "fail" }
        })
    }

    fn reason(&self) -> Option<&str> {
        match &self.outcome {
            Outcome::NotAvailable(why) => Some(why),
            Outcome::Measured(Measured {
                value: Err(missing),
                ..
            }) => Some(missing.reason()),
            Outcome::Measured(measured) => (measured.was_disturbed && !measured.passes())
                .then_some("other work shared this CPU; try again when the machine is idle"),
        }
    }

    /// A reason that many lines share is long, so a line has its number among `reasons`.
    fn for_people<'a>(&'a self, reasons: &mut Vec<&'a str>) -> Vec<Value> {
        let shown = |value: fn(&Measured) -> Option<f64>| {
            let mut text = String::new();
            match self
                .measured()
                .and_then(|measured| Some((value(measured)?, measured.measure)))
            {
                // Three digits would hide the very difference that fails an exact count.
                Some((value, ValueUnit::Count)) => text = format!("{value:.0}"),
                Some((value, measure)) => human(value, measure, &mut text),
                None => text.push('-'),
            }
            text
        };
        let least = shown(|m| Some(m.expected.least));
        let most = shown(|m| Some(m.expected.most));
        let band = self
            .measured()
            .map_or("-".to_owned(), |_| format!("{least} to {most}"));
        let result = self.result().replace("fail", "FAIL");
        reasons.extend(self.reason().filter(|reason| !reasons.contains(reason)));
        let number = reasons
            .iter()
            .position(|&reason| Some(reason) == self.reason());
        let result = number
            .map(|number| format!("{result} [{}]", number + 1))
            .unwrap_or(result);
        let expected = shown(|m| Some(m.expected.ideal));
        let measured = shown(|m| m.value.ok());
        fields(json!([
            self.check,
            self.cpu.id.0,
            self.metric,
            expected,
            band,
            measured,
            result
        ]))
    }

    /// It says what the hardware is, and nothing of whose it is.
    fn for_programs(&self, session: &Session) -> Vec<Value> {
        let machine = &session.host.machine;
        let measured = self.measured();
        let identity = &machine.identity;
        fields(json!([
            self.check,
            self.metric,
            self.result(),
            measured.map(|m| m.expected.ideal),
            measured.map(|m| m.expected.least),
            measured.map(|m| m.expected.most),
            measured.and_then(|m| m.value.ok()),
            self.reason(),
            measured.map(|m| &m.formula),
            measured.map(|m| m.reach.name()),
            measured.map(|m| &m.source),
            self.cpu.id.0,
            machine.core_types[self.cpu.core_type].name,
            session.catalog.hardware.full_name(),
            identity.brand,
            format!(
                "{:x}-{:x}-{:x}",
                identity.family, identity.model, identity.stepping
            ),
            identity.hypervisor,
            std::env::consts::OS,
            env!("CARGO_PKG_VERSION"),
        ]))
    }
}

const FOR_PEOPLE: &[&str] = &[
    "check",
    "cpu",
    "metric",
    "expected",
    "passes from",
    "measured",
    "result",
];
#[rustfmt::skip]
const FOR_PROGRAMS: &[&str] = &[
    "check", "metric", "result", "expected", "least", "most", "measured", "reason", "formula", "counted", "source",
    "cpu", "core_type", "family", "processor", "cpuid", "hypervisor", "os", "version",
];

fn fields(array: Value) -> Vec<Value> {
    array.as_array().cloned().unwrap_or_default()
}

impl Verify {
    pub fn run(self) -> Result<ExitCode> {
        let options = SourceOptions {
            source: self.source,
            load: self.load.clone(),
            ..SourceOptions::default()
        };
        let session = Session::open(&options)?;
        shutdown::at_exit(|| show_progress(0.0, None));
        shutdown::fail_on_signals()?;
        if self.prefetchers {
            let records = self.on_each_type(&session, |bench, progress| {
                prefetchers::try_each(bench, &session, self.consent, progress)
            })?;
            let listing = Listing {
                keys: prefetchers::KEYS,
                in_table: &prefetchers::KEYS[..5],
                records,
            };
            return listing.print(&self.output);
        }
        let findings = self.findings(&session)?;

        let mut reasons = Vec::new();
        let (keys, records) = match self.output.format {
            Format::Table => (
                FOR_PEOPLE,
                findings
                    .iter()
                    .map(|finding| finding.for_people(&mut reasons))
                    .collect(),
            ),
            _ => (
                FOR_PROGRAMS,
                findings
                    .iter()
                    .map(|finding| finding.for_programs(&session))
                    .collect(),
            ),
        };
        Listing {
            keys,
            in_table: keys,
            records,
        }
        .print(&self.output)?;
        reasons
            .iter()
            .zip(1..)
            .for_each(|(reason, number)| tell(format_args!("[{number}] {reason}")));
        for line in super::info::dead_events(&session)? {
            tell(format_args!("{line}"));
        }
        let count = |result| {
            findings
                .iter()
                .filter(|finding| finding.result() == result)
                .count()
        };
        let [passed, failed, absent] = ["pass", "fail", "not available"].map(count);
        tell(format_args!(
            "{passed} passed, {failed} failed, {absent} not available"
        ));
        Ok(if failed > 0 {
            ExitCode::FAILURE
        } else {
            ExitCode::SUCCESS
        })
    }

    fn findings(&self, session: &Session) -> Result<Vec<Finding>> {
        let is_wanted = |check: &&Check| {
            self.checks.is_empty()
                || self
                    .checks
                    .iter()
                    .any(|name| name.eq_ignore_ascii_case(check.name))
        };
        let checks: Vec<_> = CHECKS.iter().filter(is_wanted).collect();
        self.on_each_type(session, |bench, progress| {
            let mut findings = Vec::new();
            for (number, check) in checks.iter().enumerate() {
                show_progress(
                    progress(number as f64 / checks.len() as f64),
                    Some(check.name),
                );
                for (claim, outcome) in check.claims.iter().zip(bench.check(check)?) {
                    findings.push(Finding {
                        check: check.name,
                        cpu: bench.cpu().clone(),
                        metric: claim.name,
                        outcome,
                    });
                }
            }
            Ok(findings)
        })
    }

    /// Runs `work` on a CPU of each core type. It also gets a function from its own progress to that of the whole.
    fn on_each_type<T: Send>(
        &self,
        session: &Session,
        work: impl Fn(&mut Bench, &dyn Fn(f64) -> f64) -> Result<Vec<T>> + Sync,
    ) -> Result<Vec<T>> {
        let machine = &session.host.machine;
        self.cpus
            .iter()
            .try_for_each(|list| machine.check_cpus(list))?;
        let listed = machine.online().filter(|cpu| {
            self.cpus
                .as_ref()
                .is_none_or(|list| list.contains(cpu.id.0))
        });
        let of_type = |core_type| {
            listed
                .clone()
                .filter(|cpu| cpu.core_type == core_type)
                .collect::<Vec<_>>()
        };
        let types: Vec<_> = (0..machine.core_types.len())
            .map(of_type)
            .filter(|cpus| !cpus.is_empty())
            .collect();

        let mut all = Vec::new();
        for (round, cpus) in types.iter().enumerate() {
            let progress = |share| (round as f64 + share) / types.len() as f64;
            let found = Bench::on_one_of(session, cpus, |bench| work(bench, &progress));
            show_progress(0.0, None);
            let list: NumberList = cpus.iter().map(|cpu| cpu.id.0).collect();
            match found.transpose()? {
                Some(found) => all.extend(found),
                None => tell(format_args!(
                    "CPU {list} is not checked, as this process may not run there"
                )),
            }
        }
        anyhow::ensure!(!all.is_empty(), "nothing was checked");
        Ok(all)
    }
}
