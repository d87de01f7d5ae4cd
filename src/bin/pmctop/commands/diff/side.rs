//! Each recording as a whole, and whether the two are alike enough to compare.

use std::mem::discriminant;
use std::ops::ControlFlow;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use pmctop_core::derive::{ChangedControls, Grouping, Level};
use pmctop_core::machine::Machine;
use pmctop_core::output::{USER_MODE_ONLY, controls_note};
use pmctop_core::plan::{Plan, Target};
use pmctop_core::recording::{Ending, Recording, Replay, Span, Summarizer, Summary};
use pmctop_core::sampler::Update;
use pmctop_core::stream::NamedColumns;

use crate::replay;

/// One of the two recordings.
pub struct Side {
    /// `A` or `B`.
    letter: &'static str,
    /// Its file, and what it counted, in a line.
    pub description: String,
    pub summaries: Vec<Summary>,
    /// The first one, as it is shown.
    plan: Arc<Plan>,
    span: Span,
    ending: Ending,
    controls: ChangedControls,
    /// Some of its plans cannot serve the chosen metrics.
    has_gaps: bool,
    /// An event or metric named with `-e` or `-M` was never counted in it.
    pub lacks_named: bool,
}

impl Side {
    pub fn read(
        letter: &'static str,
        mut recording: Recording,
        settings: &Replay,
        level: Option<Level>,
    ) -> Result<Self> {
        let name = recording.name().to_owned();
        let in_file = || format!("in {name}");
        let mut settings = settings.clone();
        replay::choose_track(&mut settings, &mut recording, level);
        let plan = settings.first_plan(&mut recording).with_context(in_file)?;
        replay::check_level(&plan, level)?;

        let mut summarizer = Summarizer::new(Grouping::By(level.unwrap_or(Level::Machine)));
        let mut added = Ok(());
        let mut has_gaps = false;
        let mut named = NamedColumns::new(&settings.selection, &plan);
        settings.run(&mut recording, |update| {
            match update {
                Update::Sample(sample) => {
                    named.take(sample);
                    added = summarizer.add(sample);
                }
                Update::Refused(_) => has_gaps = true,
                _ => {}
            }
            if added.is_ok() {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        })?;
        added.with_context(in_file)?;

        let ending = recording.ending();
        // With -a the target is the machine, and only the ending tells of the command.
        let has_command = ending.command().is_some()
            || matches!(
                plan.target,
                Target::Thread { .. } | Target::CommandThreads { .. }
            );
        let span = if has_command && !recording.is_narrowed() {
            Span::Command
        } else {
            Span::Chosen
        };
        let controls = summarizer.controls().clone();
        let summaries = summarizer.finish(span);
        ensure!(!summaries.is_empty(), "{name} holds no whole interval");
        let description = format!(
            "{letter} is {name}: {:.1} s of {}; {}, {}",
            summaries[0].seconds,
            replay::counted(&plan),
            plan.machine.identity.brand,
            plan.source
        );
        let lacks_named = named.never_counted().next().is_some();
        Ok(Self {
            letter,
            description,
            summaries,
            plan,
            span,
            ending,
            controls,
            has_gaps,
            lacks_named,
        })
    }

    /// What casts doubt on all of its values.
    fn remarks(&self) -> Vec<String> {
        let mut remarks = self.ending.doubts();
        if self.has_gaps {
            remarks.push("a part of the recording lacks these events, and is left out".to_owned());
        }
        if self.plan.is_user_only() {
            remarks.push(USER_MODE_ONLY.to_owned());
        }
        remarks.extend(controls_note(self.controls.list()));
        self.lettered(&remarks)
    }

    fn lettered(&self, texts: &[String]) -> Vec<String> {
        texts
            .iter()
            .map(|text| format!("{}: {text}", self.letter))
            .collect()
    }

    /// Whether it lacks part of a command's work. A recording with no command has no whole to be part of.
    fn is_part_of_command(&self) -> bool {
        self.span == Span::Command && (self.has_gaps || self.ending.is_early())
    }

    /// Its command's status. One that the recording does not give is taken for success.
    fn status(&self) -> u8 {
        self.ending.command().map_or(0, |command| command.status)
    }
}

/// What holds for every value of a diff.
pub struct Comparison {
    pub remarks: Vec<String>,
    /// The notes of both plans.
    pub notes: Vec<String>,
    pub is_simulated: bool,
    /// The hosts that the two ran on, in words, if both recordings have real ones.
    pub hosts: Option<String>,
    /// Both recordings are of a command.
    pub is_of_commands: bool,
    /// Both cover the same kind of work in the same way, so a difference can be called better or worse.
    pub is_fair: bool,
}

impl Comparison {
    pub fn of(a: &Side, b: &Side) -> Self {
        let mut remarks = [a.remarks(), b.remarks()].concat();
        let cpu_a = describe_cpus(&a.plan.machine);
        let cpu_b = describe_cpus(&b.plan.machine);
        if cpu_a != cpu_b {
            remarks.push(format!(
                "different CPUs: A ran on {cpu_a}, and B on {cpu_b}"
            ));
        }
        let is_same_target = is_same_kind(&a.plan.target, &b.plan.target);
        if !is_same_target {
            remarks.push(format!(
                "different targets: A counted {}, and B {}",
                replay::counted(&a.plan),
                replay::counted(&b.plan)
            ));
        }
        // Another CPU or a changed control may be the very thing that is being compared.
        let is_fair = is_same_target
            && a.plan.machine.simulated == b.plan.machine.simulated
            && a.plan.is_user_only() == b.plan.is_user_only()
            && a.status() == b.status()
            && !a.is_part_of_command()
            && !b.is_part_of_command();
        if !is_fair {
            remarks.push("the runs are not alike, so no value is rated".to_owned());
        }
        let notes = if a.plan.notes == b.plan.notes {
            a.plan.notes.clone()
        } else {
            [a.lettered(&a.plan.notes), b.lettered(&b.plan.notes)].concat()
        };
        Self {
            remarks,
            notes,
            is_simulated: a.plan.machine.simulated || b.plan.machine.simulated,
            hosts: describe_hosts(&a.plan.machine, &b.plan.machine),
            is_of_commands: a.span == Span::Command && b.span == Span::Command,
            is_fair,
        }
    }
}

/// Processes and cgroups get new ids from run to run, so only CPUs are compared one by one.
fn is_same_kind(a: &Target, b: &Target) -> bool {
    discriminant(a) == discriminant(b) && a.cpu_list() == b.cpu_list()
}

/// A hypervisor may give different models one name, so the model's number is there too.
fn describe_cpus(machine: &Machine) -> String {
    let identity = &machine.identity;
    format!(
        "{} (family {:#x}, model {:#x}, {} CPUs)",
        identity.brand,
        identity.family,
        identity.model,
        machine.online().count()
    )
}

fn describe_hosts(a: &Machine, b: &Machine) -> Option<String> {
    let name = |machine: &Machine| machine.name.clone().filter(|_| !machine.simulated);
    Some(match (name(a)?, name(b)?) {
        (a, b) if a == b => format!("both ran on the host {a}"),
        (a, b) => format!("A ran on the host {a}, and B on {b}"),
    })
}
