//! The steps of the controls panel. It opens locked, and only a typed word at its last step changes hardware.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use pmctop_catalog::numbers::NumberList;
use pmctop_core::control::{Control, Controls, Form, Proposal, Setting, Value};

use super::field::Field;
use crate::session::Session;
use crate::{consent, shutdown, sink};

/// Reading a register interrupts its CPU, so a fast screen does not read at each frame.
const READ_PERIOD: Duration = Duration::from_millis(500);
/// Some terminals send a paste as keys. No hand is this quick from a letter to Enter.
const MIN_PAUSE: Duration = Duration::from_millis(30);

pub enum Step {
    Locked,
    Choose,
    Text(Field),
    /// With the text, for a control that takes one.
    Cpus(Field, Option<Value>),
    Undocumented(Proposal, Confirmation),
    Confirm(Proposal, Confirmation),
    Keep(Confirmation),
}

impl Step {
    pub fn confirm(proposal: Proposal) -> Self {
        let aim = "change the hardware until you quit or press R";
        Self::Confirm(proposal, Confirmation::new(consent::WORD, aim))
    }
}

/// A word that must be typed by hand.
pub struct Confirmation {
    pub word: &'static str,
    pub aim: &'static str,
    pub field: Field,
    pub hint: &'static str,
    /// When the screen first showed what the last key did.
    shown_at: Cell<Option<Instant>>,
}

impl Confirmation {
    fn new(word: &'static str, aim: &'static str) -> Self {
        Self {
            word,
            aim,
            field: Field::default(),
            hint: "",
            shown_at: Cell::new(None),
        }
    }

    pub fn note_shown(&self) {
        if self.shown_at.get().is_none() {
            self.shown_at.set(Some(Instant::now()));
        }
    }

    /// Takes note of a key other than Enter, and gives the field that it goes to.
    pub fn edit(&mut self) -> &mut Field {
        self.shown_at.set(None);
        self.hint = "";
        &mut self.field
    }

    /// Takes Enter. True if the word is right, and has been on the screen.
    pub fn submit(&mut self) -> bool {
        let was_seen = self
            .shown_at
            .take()
            .is_some_and(|at| at.elapsed() >= MIN_PAUSE);
        self.hint = "";
        if !self.field.text.eq_ignore_ascii_case(self.word) {
            self.field.text.clear();
            return false;
        }
        if !was_seen {
            self.hint = "That was as quick as a paste: press Enter again";
        }
        was_seen
    }
}

/// What the hardware says of a control.
#[derive(Clone)]
pub struct Reading {
    pub brief: String,
    pub full: String,
}

pub struct ControlPanel {
    pub controls: Controls,
    pub chosen: usize,
    pub step: Step,
    /// The first line of a proposal that is in sight.
    pub scroll: usize,
    readings: RefCell<Option<(Instant, Vec<Reading>)>>,
}

impl ControlPanel {
    pub fn new(session: &Session) -> Result<Self> {
        let controls = Controls::new(session.host.clone());
        controls.check_any()?;
        Ok(Self {
            controls,
            chosen: 0,
            step: Step::Locked,
            scroll: 0,
            readings: RefCell::default(),
        })
    }

    pub fn control(&self) -> &Control {
        &self.controls.all[self.chosen]
    }

    /// One for each control.
    pub fn readings(&self) -> Vec<Reading> {
        let mut cached = self.readings.borrow_mut();
        if let Some((at, readings)) = &*cached
            && at.elapsed() < READ_PERIOD
        {
            return readings.clone();
        }
        let readings: Vec<_> = self
            .controls
            .all
            .iter()
            .map(|control| self.read(control))
            .collect();
        *cached = Some((Instant::now(), readings.clone()));
        readings
    }

    fn read(&self, control: &Control) -> Reading {
        match self.controls.state(control) {
            Ok(state) => Reading {
                brief: state.plain(),
                full: state.to_string(),
            },
            Err(error) => Reading {
                brief: "-".to_owned(),
                full: format!("unknown: {error}"),
            },
        }
    }

    pub fn forget_readings(&mut self) {
        self.readings.take();
    }

    pub fn unlock(&mut self) -> Result<()> {
        self.controls.host.journal()?;
        self.step = Step::Choose;
        Ok(())
    }

    /// Takes Enter at a step that needs no confirmation.
    pub fn advance(&mut self) -> Result<()> {
        self.step = match &self.step {
            Step::Choose => match self.control().place().form {
                Form::Switch { .. } => Step::Cpus(Field::default(), None),
                Form::Text { .. } => Step::Text(Field::default()),
            },
            Step::Text(field) => {
                let text =
                    Value::parse(self.control(), &field.text).map_err(pmctop::Error::Usage)?;
                Step::Cpus(Field::default(), Some(text))
            }
            Step::Cpus(field, text) => self.propose(&field.text, text.clone())?,
            _ => return Ok(()),
        };
        self.scroll = 0;
        Ok(())
    }

    /// A switch goes off, unless it is off on all of the chosen CPUs.
    fn propose(&self, typed: &str, text: Option<Value>) -> Result<Step> {
        let mut cpus: Option<NumberList> = None;
        if !typed.trim().is_empty() && !typed.trim().eq_ignore_ascii_case("all") {
            cpus = Some(typed.parse().map_err(|error: String| anyhow!(error))?);
        }
        let is_chosen = |cpu| cpus.as_ref().is_none_or(|list| list.contains(cpu));
        let state = self.controls.state(self.control())?;
        let is_on = state
            .0
            .iter()
            .any(|(value, cpus)| *value == Value::On && cpus.iter().any(is_chosen));
        let setting = Setting {
            control: self.control().clone(),
            value: text.unwrap_or(if is_on { Value::Off } else { Value::On }),
        };
        let proposal = self.controls.propose(vec![setting], cpus)?;
        if proposal.undocumented.is_empty() {
            return Ok(Step::confirm(proposal));
        }
        let word = Confirmation::new("undocumented", "accept that its effects are unknown");
        Ok(Step::Undocumented(proposal, word))
    }

    pub fn ask_to_keep(&mut self) -> Result<()> {
        ensure!(
            !self.controls.host.own_control_changes().is_empty(),
            "This monitor has changed no control"
        );
        self.step = Step::Keep(Confirmation::new(
            "keep",
            "quit and keep these until `controls restore`",
        ));
        Ok(())
    }

    /// Lets this monitor's changes outlive it, and has it say so once the terminal is the shell's again.
    pub fn keep(&self) -> Result<()> {
        let host = &self.controls.host;
        let kept = host.own_control_changes();
        let simulated = if host.machine.simulated {
            " (simulated)"
        } else {
            ""
        };
        host.journal()?.keep_controls()?;
        shutdown::at_exit(move || {
            for change in kept {
                sink::tell(format_args!(
                    "kept {change}{simulated}; `pmctop controls restore` puts it back"
                ));
            }
        });
        Ok(())
    }
}
