//! A formula of `--when`, and what has to be counted for it.

use itertools::Itertools;
use pmctop_catalog::name::same;
use pmctop_catalog::program::{Load, Meaning, Program};

use crate::derive::{Frame, Layout};
use crate::plan::{Plan, Request, Selection};
use crate::source::Live;
use crate::{Error, Result};

/// Every sample of a recording repeats the formulas that have fired.
const MAX_FORMULA_BYTES: usize = 1024;

/// A formula over the total, whose names are metrics and events.
#[derive(Clone, Debug)]
pub struct Condition {
    pub(super) formula: String,
    program: Program,
}

impl Condition {
    pub fn parse(formula: &str) -> Result<Self, String> {
        if formula.len() > MAX_FORMULA_BYTES {
            return Err(format!("the limit is {MAX_FORMULA_BYTES} bytes"));
        }
        let program = Program::compile(formula, &|_| Meaning::Input);
        let program = program.map_err(|error| error.to_string())?;
        if program.uses_event_time() {
            return Err("time() is for metrics; define one, and name it here".to_owned());
        }
        Ok(Self {
            formula: formula.trim().to_owned(),
            program,
        })
    }

    /// `None` if it needs a value that the frame lacks.
    pub(super) fn is_true_in(&self, frame: &Frame) -> Option<bool> {
        let value = self.program.evaluate(&mut Vec::new(), |load| match load {
            Load::Count(input) => self.input_in(frame, input).unwrap_or(f64::NAN),
            Load::Time(_) | Load::Seconds => frame.seconds,
        });
        (!value.is_nan()).then_some(value != 0.0)
    }

    fn input_in(&self, frame: &Frame, input: usize) -> Option<f64> {
        let cell = frame.cell(Layout::TOTAL, &self.program.inputs[input])?;
        cell.value.ok()
    }

    /// The value of each of its names, as a formula would have it.
    pub(super) fn values_in(&self, frame: &Frame) -> String {
        let inputs = self.program.inputs.iter().enumerate();
        let describe = |(input, name)| match self.input_in(frame, input) {
            Some(value) if value.abs() < 1000.0 && value.fract() != 0.0 => {
                format!("{name} is {value:.3}")
            }
            Some(value) => format!("{name} is {value:.0}"),
            None => format!("{name} has no value"),
        };
        inputs.map(describe).join(", ")
    }

    /// Its names as metrics and events. Fails unless each can be counted for the request's target.
    pub(super) fn selection(&self, source: &mut Live, request: &Request) -> Result<Selection> {
        let mut selection = Selection::default();
        for name in &self.program.inputs {
            let mut preview = |selection| {
                source.preview(&Request {
                    selection,
                    target: request.target.clone(),
                    ..Request::default()
                })
            };
            let mut as_metric = Selection::default();
            as_metric.metrics.push(name.clone());
            let mut as_event = Selection::default();
            as_event.events.push(name.clone());
            match preview(as_metric) {
                Ok(plan) if plan.machine.is_hybrid() && plan.columns[0].per_type => {
                    let why = format!("`{name}` differs by core type, so it has no total");
                    return Err(Error::Usage(why));
                }
                Ok(_) => selection.metrics.push(name.clone()),
                Err(unknown @ Error::Usage(_)) => match preview(as_event) {
                    Ok(_) => selection.events.push(name.clone()),
                    Err(Error::Usage(_)) => return Err(unknown),
                    Err(error) => return Err(error),
                },
                Err(error) => return Err(error),
            }
        }
        Ok(selection)
    }
}

/// Adds to a selection those of the needed names that its plan has no column for.
pub(super) fn add_lacking(selection: &mut Selection, needed: &Selection, plan: &Plan) {
    let lacks = |name: &&String| !plan.columns.iter().any(|column| same(&column.name, name));
    let metrics: Vec<_> = needed.metrics.iter().filter(lacks).cloned().collect();
    let events: Vec<_> = needed.events.iter().filter(lacks).cloned().collect();
    // A selection that names anything no longer has the default view.
    if *selection == Selection::default() && metrics.len() + events.len() > 0 {
        selection.view = plan.view_name().map(str::to_owned);
    }
    selection.metrics.extend(metrics);
    selection.events.extend(events);
}
