//! The options that `stat` takes over from `perf stat`, and what they stand for here.

use std::time::Duration;

use clap::ArgAction;
use pmctop::Error;
use pmctop_catalog::spec::{self, Privilege};
use pmctop_core::derive::Level;
use pmctop_core::machine::Cpu;
use pmctop_core::output::PerfStyle;
use pmctop_core::plan::{CoreTypes, MAX_DEPTH};
use pmctop_core::source::Host;

use crate::options::{CountOptions, parse_interval};
use crate::window::{ControlAddress, Delay};

/// What perf counts when no event is named, after a clock.
const USUAL_EVENTS: &str =
    "context-switches,cpu-migrations,page-faults,cycles,instructions,branches,branch-misses";
/// What each `-d` adds.
const DETAILED_EVENTS: [&str; 3] = [
    "L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
    "L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,iTLB-loads,iTLB-load-misses",
    "L1-dcache-prefetches,L1-dcache-prefetch-misses",
];
/// The first two levels of top-down, in the order of perf's fields.
const TOPDOWN_METRICS: [&str; 2] = [
    "retiring,bad_speculation,frontend_bound,backend_bound",
    "heavy_operations,light_operations,branch_mispredicts,machine_clears,fetch_latency,fetch_bandwidth,memory_bound,core_bound",
];

#[derive(clap::Args)]
#[command(next_help_heading = "As in perf stat")]
pub struct PerfOptions {
    /// Add the L1's and the last cache's events; -dd adds the TLBs', and -ddd prefetches
    #[arg(short, long, action = ArgAction::Count)]
    detailed: u8,
    /// The top-down view
    #[arg(long, conflicts_with = "view")]
    topdown: bool,
    /// With --topdown: go down to this level
    #[arg(long, value_name = "N", requires = "topdown", value_parser = clap::value_parser!(u8).range(..=i64::from(MAX_DEPTH)))]
    td_level: Option<u8>,
    /// Count only the time
    #[arg(long, conflicts_with_all = ["topdown", "view", "metrics", "detailed"])]
    null: bool,
    /// Count all of -e's events together, as braces do
    #[arg(short, long)]
    group: bool,
    /// Count events in user mode, unless they name a mode
    #[arg(long, conflicts_with_all = ["topdown", "view", "metrics", "all_kernel"])]
    all_user: bool,
    /// Count events in kernel mode, unless they name a mode
    #[arg(long, conflicts_with_all = ["topdown", "view", "metrics"])]
    all_kernel: bool,
    /// Count events on one type of core, such as core or atom
    #[arg(long, value_name = "TYPE", conflicts_with_all = ["topdown", "view", "metrics"])]
    cputype: Option<String>,
    /// Count CMD's first thread alone
    #[arg(short = 'i', long, conflicts_with_all = ["processes", "per_thread"])]
    pub no_inherit: bool,

    /// A row for each CPU, as --by cpu
    #[arg(short = 'A', long, group = "rows", conflicts_with = "by")]
    no_aggr: bool,
    /// As --by core; likewise --per-cache, --per-die, --per-socket, --per-node and --per-thread
    #[arg(long, group = "rows", conflicts_with = "by")]
    per_core: bool,
    #[arg(long, group = "rows", conflicts_with = "by", hide = true)]
    per_cache: bool,
    #[arg(long, group = "rows", conflicts_with = "by", hide = true)]
    per_die: bool,
    #[arg(long, group = "rows", conflicts_with = "by", hide = true)]
    per_socket: bool,
    #[arg(long, group = "rows", conflicts_with = "by", hide = true)]
    per_node: bool,
    #[arg(long, group = "rows", conflicts_with = "by", hide = true)]
    per_thread: bool,

    /// Start counting after this time; -1 waits for --control
    #[arg(short = 'D', long, value_name = "TIME", allow_negative_numbers = true, value_parser = parse_delay, conflicts_with = "replay")]
    pub delay: Option<Delay>,
    /// Stop after this time, and end CMD
    #[arg(long, value_name = "TIME", value_parser = parse_interval, conflicts_with = "replay")]
    pub timeout: Option<Duration>,
    /// Obey `enable` and `disable` from fifo:PATH or fd:N, and answer on a second one after a comma
    #[arg(long, value_name = "PIPES", conflicts_with = "replay")]
    pub control: Option<ControlAddress>,
    /// Run this shell command before each run
    #[arg(long, value_name = "CMD")]
    pub pre: Option<String>,
    /// Run this shell command after each run
    #[arg(long, value_name = "CMD")]
    pub post: Option<String>,
    /// Run sync before each run
    #[arg(short = 'S', long)]
    pub sync: bool,

    /// Write perf's fields, with this between them
    #[arg(short = 'x', long, value_name = "SEPARATOR", allow_hyphen_values = true, conflicts_with_all = ["format", "json_output"])]
    field_separator: Option<String>,
    /// Write perf's JSON
    #[arg(short, long, conflicts_with = "format")]
    json_output: bool,
    /// With -x or -j: write only metrics, in one line for each row
    #[arg(long, overrides_with = "no_metric_only")]
    metric_only: bool,
    /// With -x or -j: end the intervals with their totals
    #[arg(long)]
    pub summary: bool,
    /// With -r: also list the time of each run
    #[arg(long, requires = "repeat")]
    pub table: bool,
    /// Add to the end of -o's file
    #[arg(long)]
    pub append: bool,
    /// Write to this descriptor
    #[arg(long, value_name = "N", conflicts_with = "output")]
    pub log_fd: Option<u16>,
    /// Write no report
    #[arg(long)]
    pub quiet: bool,
    #[arg(long, hide = true)]
    pub interval_clear: bool,
    #[arg(long, hide = true)]
    no_metric_only: bool,
    #[arg(long, hide = true)]
    no_csv_summary: bool,
    #[arg(long, hide = true)]
    no_merge: bool,
    #[arg(long, hide = true)]
    percore_show_thread: bool,
    #[arg(long, hide = true)]
    hybrid_merge: bool,
    /// These change no count.
    #[arg(short = 'v', short_alias = 'B', long = "verbose", hide = true, action = ArgAction::Count,
        aliases = ["big-num", "no-big-num", "scale", "metric-no-group", "metric-no-merge", "metric-no-threshold", "bpf-counters"])]
    without_effect: u8,
}

fn parse_delay(text: &str) -> Result<Delay, String> {
    match text.trim() {
        "-1" => Ok(Delay::UntilEnabled),
        "0" => Ok(Delay::None),
        time => parse_interval(time).map(Delay::For),
    }
}

/// Whether each event says `u` itself, or its group does. perf adds that letter only where the kernel insisted.
fn lists_only_user_mode(count: &CountOptions) -> bool {
    let lists = count.selection.events.iter();
    let mut specs = lists.flat_map(|list| spec::parse_list(list).into_iter().flatten().flatten());
    !count.selection.events.is_empty()
        && specs.all(|spec| spec.modifiers.privilege() == Some(Privilege::User))
}

fn usage(why: &str) -> Error {
    Error::Usage(why.to_owned())
}

impl PerfOptions {
    /// Whether the output is in one of perf's two formats.
    pub fn writes_lines(&self) -> bool {
        self.field_separator.is_some() || self.json_output
    }

    /// The level that `-A` or a `--per` option chooses.
    pub fn level(&self) -> Option<Level> {
        let levels = [
            (self.no_aggr, Level::Cpu),
            (self.per_core, Level::Core),
            (self.per_cache, Level::L3),
            (self.per_die || self.per_socket, Level::Socket),
            (self.per_node, Level::Node),
            (self.per_thread, Level::Thread),
        ];
        let mut chosen = levels.into_iter().filter(|(is_chosen, _)| *is_chosen);
        chosen.next().map(|(_, level)| level)
    }

    /// Puts what these options stand for into pmctop's own.
    pub fn apply(&self, count: &mut CountOptions, counts_command: bool) -> Result<(), Error> {
        if self.delay == Some(Delay::UntilEnabled) && self.control.is_none() {
            return Err(usage("-D -1 waits for an `enable`, which takes --control"));
        }
        count.by = count.by.or(self.level());
        let has_no_place = |level: Level| level.detail().is_some() || level == Level::Type;
        if self.writes_lines() && count.by.is_some_and(has_no_place) {
            return Err(usage(
                "perf's formats have no place for these rows; use --format csv or --format json",
            ));
        }
        self.choose_topdown(count);
        let selection = &mut count.selection;
        if self.null {
            selection.events = vec!["duration_time".to_owned()];
        }
        if self.group && !selection.events.is_empty() {
            let all = selection.events.join(",").replace(['{', '}'], "");
            if selection.events.iter().any(|list| list.contains("}:")) {
                return Err(usage("-g makes one group, so give -e no other braces"));
            }
            selection.events = vec![format!("{{{all}}}")];
        }
        let names_nothing = selection.get().names_nothing();
        let manner = &mut selection.manner;
        manner.privilege = match (self.all_user, self.all_kernel) {
            (true, _) => Some(Privilege::User),
            (_, true) => Some(Privilege::Kernel),
            _ => None,
        };
        manner.core_types = match &self.cputype {
            Some(name) => CoreTypes::Only(name.clone()),
            None if self.writes_lines() && !self.hybrid_merge => CoreTypes::Apart,
            None => CoreTypes::Summed,
        };
        manner.has_enabled_times = self.writes_lines();
        let is_about_events =
            self.writes_lines() || self.detailed > 0 || manner.privilege.is_some();
        let mut lists = Vec::new();
        if names_nothing && (is_about_events || self.cputype.is_some()) {
            let is_of_tasks =
                counts_command || !(count.processes.is_empty() && count.tids.is_empty());
            lists.push(if is_of_tasks {
                "task-clock"
            } else {
                "cpu-clock"
            });
            lists.push(USUAL_EVENTS);
        }
        lists.extend(DETAILED_EVENTS.iter().take(self.detailed.into()));
        let names = lists.into_iter().flat_map(|list| list.split(','));
        manner.optional_events = names.map(str::to_owned).collect();
        Ok(())
    }

    fn choose_topdown(&self, count: &mut CountOptions) {
        if !self.topdown {
            return;
        }
        let selection = &mut count.selection;
        match self.td_level.unwrap_or(1).max(1) {
            level @ ..=2 if self.writes_lines() => {
                let lists = TOPDOWN_METRICS.iter().take(level.into());
                selection
                    .metrics
                    .splice(..0, lists.map(|list| (*list).to_owned()));
            }
            1 => selection.view = Some("topdown".to_owned()),
            level => {
                selection.view = Some("tree".to_owned());
                selection.depth = Some(level);
            }
        }
    }

    /// The part of [`apply`](Self::apply) that depends on the machine.
    pub fn fit_to(&self, host: &Host, count: &mut CountOptions) -> Result<(), Error> {
        let machine = &host.machine;
        // Unless it is told, perf gives as many levels as the CPU's own register has.
        let has_level_2 = || {
            let units = host
                .kernel
                .iter()
                .flat_map(|kernel| kernel.find(&machine.core_types[0].unit));
            units
                .into_iter()
                .any(|unit| unit.event("topdown-heavy-ops").is_some())
        };
        if self.topdown && self.writes_lines() && self.td_level.unwrap_or(0) == 0 && has_level_2() {
            count
                .selection
                .metrics
                .insert(1, TOPDOWN_METRICS[1].to_owned());
        }
        // pmctop has no rows for dies, so a die must be a socket.
        let shares_socket =
            |pair: &[Cpu]| pair[0].socket == pair[1].socket && pair[0].die != pair[1].die;
        if self.per_die && machine.cpus.windows(2).any(shares_socket) {
            return Err(usage(
                "pmctop has no rows for the dies within a socket; the nearest are --by l3 and --by node",
            ));
        }
        Ok(())
    }

    /// How to write perf's formats, if one is chosen.
    pub fn style(&self, count: &CountOptions, has_times: bool) -> Option<PerfStyle> {
        let of_cgroups = (count.cgroups.len() > 1).then_some(Level::Cgroup);
        let separator = self.field_separator.as_ref();
        self.writes_lines().then(|| PerfStyle {
            separator: separator.map(|text| text.replace("\\t", "\t")),
            level: count.by.or(of_cgroups).filter(|&own| own != Level::Machine),
            names_dies: self.per_die,
            parts_boxes: self.no_merge,
            repeats_cores: self.percore_show_thread,
            has_plain_names: self.all_user || lists_only_user_mode(count),
            has_times,
            names_summary: !self.no_csv_summary,
            has_only_metrics: self.metric_only || (self.topdown && !self.no_metric_only),
        })
    }
}
