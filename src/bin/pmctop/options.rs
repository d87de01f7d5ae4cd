//! Options that several commands share.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use pmctop_catalog::numbers::NumberList;
use pmctop_core::derive::Level;
use pmctop_core::output::Format;
use pmctop_core::plan::{
    Busiest, Detail, MAX_DEPTH, Manner, Plan, ProfileRequest, Request, Selection, Target,
    TreeSelection,
};
use pmctop_core::sampler::MIN_INTERVAL;
use pmctop_core::source::Choice;

use crate::sink::terminal_width;

// Where samples and definitions come from.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Source")]
pub struct SourceOptions {
    /// How to reach the counters
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    pub source: Choice,
    /// Simulate a machine, such as zen2 or haswell:64; needs no counters and no root
    #[arg(long, value_name = "FAMILY[:CPUS]", num_args = 0..=1, default_missing_value = "", conflicts_with = "source")]
    pub demo: Option<String>,
    /// Read samples from a file or folder that `pmctop record` wrote; - for stdin
    #[arg(long, value_name = "FILE", conflicts_with_all = ["source", "demo"], hide = true)]
    pub replay: Option<PathBuf>,
    /// More definitions: a file or a folder
    #[arg(long, value_name = "PATH")]
    pub load: Vec<PathBuf>,
}

/// For the commands that can read a recording: shows `--replay` in their help.
pub fn offer_replay(replay: clap::Arg) -> clap::Arg {
    replay.hide(false)
}

// What to show.
#[derive(Args, Clone, Debug, Default)]
pub struct SelectionOptions {
    /// A view from `pmctop list views` [default: overview, or system with no counters]
    #[arg(long, value_name = "NAME")]
    pub view: Option<String>,
    /// These metrics, or formulas as in cpi=cycles/instructions
    #[arg(short = 'M', long, value_name = "NAME,...")]
    pub metrics: Vec<String>,
    /// These events, written as in perf
    #[arg(short, long, aliases = ["event", "pfm-events"], value_name = "EVENT,...")]
    pub events: Vec<String>,
    /// With --view tree: count every node down to this level, and not just the path to the bottleneck
    #[arg(long, value_name = "N", requires = "view", value_parser = clap::value_parser!(u8).range(1..=i64::from(MAX_DEPTH)))]
    pub depth: Option<u8>,
    #[arg(skip)]
    pub manner: Manner,
}

impl SelectionOptions {
    pub fn get(&self) -> Selection {
        let Self {
            view,
            metrics,
            events,
            depth,
            manner,
        } = self.clone();
        Selection {
            view,
            metrics,
            events,
            manner,
            tree: TreeSelection {
                depth,
                ..TreeSelection::default()
            },
        }
    }
}

// What to count, and how often.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "What to count")]
pub struct CountOptions {
    #[command(flatten)]
    pub selection: SelectionOptions,
    /// Only these CPUs, as in 0-3,8
    #[arg(short = 'C', long, alias = "cpu", value_name = "LIST")]
    pub cpus: Option<NumberList>,
    /// These processes, by pid or program name: all their threads, and the children that they start
    #[arg(short, long = "pid", value_name = "PID,...", value_delimiter = ',', conflicts_with_all = ["cpus", "all", "cgroups"],
        value_parser = parse_process)]
    pub processes: Vec<Process>,
    /// These threads, each by itself
    #[arg(short, long = "tid", value_name = "TID,...", value_delimiter = ',', conflicts_with_all = ["cpus", "all", "cgroups", "processes"],
        value_parser = clap::value_parser!(u32).range(1..=i64::from(i32::MAX)))]
    pub tids: Vec<u32>,
    /// These cgroups and those under them, by path or label, as in cron.service
    #[arg(
        short = 'G',
        long = "cgroup",
        alias = "for-each-cgroup",
        value_name = "CGROUP,..."
    )]
    pub cgroups: Vec<String>,
    /// The whole machine, while CMD runs
    #[arg(short, long, alias = "all-cpus")]
    pub all: bool,
    /// The interval: 100 is milliseconds; also 250ms, 2s, 1m [default: 1s]
    #[arg(short = 'I', long, alias = "interval-print", value_name = "TIME", value_parser = parse_interval)]
    pub interval: Option<Duration>,
    /// Stop after this many intervals
    #[arg(short = 'n', long, alias = "interval-count", value_name = "COUNT", value_parser = clap::value_parser!(u64).range(1..))]
    pub count: Option<u64>,
    /// What a row is: cpu, core, l3, node, socket, type, machine, process, thread, cgroup, function or line [default: cpu]
    #[arg(long, value_name = "LEVEL", value_parser = parse_level)]
    pub by: Option<Level>,
    /// With --by function or line: the samples a second on each busy CPU [default: 4000]
    #[arg(long, value_name = "N", conflicts_with = "replay", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    pub rate: Option<u32>,
    /// They are the monitor's, which may start sampling at any time and must not wait long for names.
    #[arg(skip)]
    pub is_for_screen: bool,
}

impl CountOptions {
    pub fn request(&self) -> Request {
        Request {
            selection: self.selection.get(),
            target: self.target(),
            profile: self.level().detail().map(|detail| self.sampling(detail)),
        }
    }

    pub fn sampling(&self, detail: Detail) -> ProfileRequest {
        // Two first intervals and their waits must fit in half a second.
        const PATIENCE_OF_SCREEN: Duration = Duration::from_millis(150);
        let mut request = ProfileRequest::new(detail);
        request.rate = self.rate.unwrap_or(request.rate);
        if self.is_for_screen {
            request.patience = PATIENCE_OF_SCREEN;
        }
        request
    }

    fn target(&self) -> Target {
        if !self.tids.is_empty() {
            return Target::Threads(self.tids.clone());
        }
        if !self.processes.is_empty() {
            let pids = self.processes.iter().filter_map(Process::id).collect();
            return match self.level() {
                Level::Thread => Target::Busiest(Busiest::threads_of(pids)),
                _ => Target::Processes(pids),
            };
        }
        let cpus = self.cpus.clone();
        if self.cgroups.len() > 1 {
            let names = self.cgroups.clone();
            return Target::Cgroups { names, cpus };
        }
        match (self.level().task_kind(), self.cgroups.first().cloned()) {
            (Some(kind), within) => Target::Busiest(Busiest {
                cpus,
                within,
                ..Busiest::all(kind)
            }),
            (None, Some(name)) => Target::Cgroup { name, cpus },
            (None, None) => cpus.map_or(Target::Machine, Target::Cpus),
        }
    }

    pub fn interval(&self) -> Duration {
        self.interval.unwrap_or(Duration::from_secs(1))
    }

    /// The level for samples that were taken earlier, whose code or tasks are their natural rows.
    pub fn level_for(&self, plan: &Plan) -> Level {
        let of_code = plan
            .profile
            .as_ref()
            .map(|profile| Level::of_detail(profile.detail));
        let of_tasks = plan.target.task_kind().map(Level::of_tasks);
        self.by.or(of_code).or(of_tasks).unwrap_or(Level::Cpu)
    }

    pub fn level(&self) -> Level {
        self.by.unwrap_or(if !self.tids.is_empty() {
            Level::Thread
        } else if !self.processes.is_empty() {
            Level::Process
        } else if self.cgroups.len() > 1 {
            Level::Cgroup
        } else {
            Level::Cpu
        })
    }
}

/// One value of `-p`.
#[derive(Clone, Debug)]
pub enum Process {
    Id(u32),
    /// It stands for all of that program's processes, until `Session::resolve` has found them.
    Program(String),
}

impl Process {
    pub fn id(&self) -> Option<u32> {
        match self {
            Self::Id(id) => Some(*id),
            Self::Program(_) => None,
        }
    }
}

fn parse_process(text: &str) -> Result<Process, &'static str> {
    let text = text.trim();
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Ok(Process::Program(text.to_owned()));
    }
    match text.parse::<i32>() {
        Ok(id) if id > 0 => Ok(Process::Id(id.cast_unsigned())),
        _ => Err("give a pid from 1 to 2147483647, or a program's name"),
    }
}

// Where data goes, and in what form.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Output")]
pub struct OutputOptions {
    /// The form of the output
    #[arg(long, ignore_case = true, default_value = "table", value_parser = formats(&[]))]
    pub format: Format,
    /// Write to this file
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

impl OutputOptions {
    /// The width of the terminal, if the output goes to one.
    pub fn terminal_width(&self) -> Option<usize> {
        let is_to_stdout = self
            .output
            .as_ref()
            .is_none_or(|path| path.as_os_str() == "-");
        if is_to_stdout {
            terminal_width(&std::io::stdout())
        } else {
            None
        }
    }
}

/// Takes the formats that every command writes, and `more`.
fn formats(more: &[Format]) -> impl TypedValueParser<Value = Format> + use<> {
    let all = [Format::Table, Format::Csv, Format::Json]
        .iter()
        .chain(more);
    PossibleValuesParser::new(all.filter_map(Format::to_possible_value))
        .try_map(|name| Format::from_str(&name, true))
}

/// For the commands that also write reports: lets `--format` take these.
pub fn offer_formats(more: &'static [Format]) -> impl FnOnce(clap::Arg) -> clap::Arg {
    |format| format.value_parser(formats(more))
}

pub fn parse_interval(text: &str) -> Result<Duration, String> {
    const LONGEST: Duration = Duration::from_secs(366 * 24 * 3600);
    let text = text.trim().to_ascii_lowercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    const ADVICE: &str = "write a time as in 100 (milliseconds), 250ms or 2s";
    let seconds_per_unit = match unit {
        "" | "ms" => 1e-3,
        "s" => 1.0,
        "m" | "min" => 60.0,
        "h" => 3600.0,
        "d" => 86_400.0,
        _ => return Err(ADVICE.to_owned()),
    };
    let number: f64 = number.trim().parse().map_err(|_| ADVICE)?;
    let interval = Duration::try_from_secs_f64(number * seconds_per_unit).map_err(|_| ADVICE)?;
    if !(MIN_INTERVAL..=LONGEST).contains(&interval) {
        return Err("the interval is from 1 ms to a year".to_owned());
    }
    Ok(interval)
}

/// What `--by` takes.
pub fn levels() -> impl Iterator<Item = Level> {
    Level::all().filter(|level| level.can_be_chosen())
}

pub fn parse_level(text: &str) -> Result<Level, String> {
    let names = || levels().map(Level::name).collect::<Vec<_>>().join(", ");
    levels()
        .find(|level| level.name().eq_ignore_ascii_case(text))
        .ok_or_else(|| format!("the levels are {}", names()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_are_milliseconds_unless_they_say() {
        let millis = |text| {
            parse_interval(text)
                .ok()
                .map(|interval| interval.as_millis())
        };
        assert_eq!(
            ["100", "250ms", "1.5S", "1"].map(millis),
            [100, 250, 1500, 1].map(Some)
        );
        assert_eq!(
            ["0", "0.5", "-1", "nan", "1e99", "2x", ""].map(millis),
            [None; 7]
        );
    }
}
