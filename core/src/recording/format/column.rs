//! Metrics and counts, as stored: each with its formula written out, so that no later definition changes it.

use pmctop_catalog::definitions::ValueUnit;
use pmctop_catalog::formula::Operator;
use pmctop_catalog::name::excerpt;
use pmctop_catalog::program::{Load, Program, Step};
use pmctop_drivers::Obstacle;
use serde::{Deserialize, Serialize};

use super::{if_known, is_default};
use crate::plan::{Binding, Column, Kind, MemberId};

#[derive(Serialize, Deserialize)]
pub struct StoredColumn {
    name: String,
    kind: Kind,
    title: String,
    about: String,
    formula: String,
    #[serde(default, deserialize_with = "if_known")]
    unit: Option<ValueUnit>,
    /// Null where there is no bound.
    range: [Option<f64>; 2],
    #[serde(default, skip_serializing_if = "is_default")]
    uncertain: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    per_type: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    higher_is_better: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    of_one_type: bool,
    bindings: Vec<Option<StoredBinding>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unavailable: Option<StoredObstacle>,
}

#[derive(Serialize, Deserialize)]
struct StoredObstacle {
    cause: String,
    fix: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct StoredBinding {
    /// In postfix order, as in `1000 count:0 * count:1 /`.
    steps: String,
    inputs: Vec<StoredInput>,
}

#[derive(Serialize, Deserialize)]
struct StoredInput {
    name: String,
    group: usize,
    event: usize,
}

const UNBOUNDED: [f64; 2] = [f64::MIN, f64::MAX];

const WORDS: [(&str, Step); 14] = [
    ("+", Step::Apply(Operator::Add)),
    ("-", Step::Apply(Operator::Subtract)),
    ("*", Step::Apply(Operator::Multiply)),
    ("/", Step::Apply(Operator::Divide)),
    ("min", Step::Apply(Operator::Min)),
    ("max", Step::Apply(Operator::Max)),
    ("<", Step::Apply(Operator::Less)),
    ("<=", Step::Apply(Operator::AtMost)),
    (">", Step::Apply(Operator::Greater)),
    (">=", Step::Apply(Operator::AtLeast)),
    ("==", Step::Apply(Operator::Equal)),
    ("!=", Step::Apply(Operator::Unequal)),
    ("if", Step::Select),
    ("seconds", Step::Load(Load::Seconds)),
];

/// An operator's word is the one that formulas have for it.
pub fn step_word(step: &Step) -> String {
    match step {
        Step::Number(number) => format!("{number:?}"),
        Step::Load(Load::Count(input)) => format!("count:{input}"),
        Step::Load(Load::Time(input)) => format!("time:{input}"),
        _ => WORDS
            .iter()
            .find(|(_, known)| known == step)
            .map_or("?", |(word, _)| word)
            .to_owned(),
    }
}

fn parse_step(word: &str) -> Result<Step, String> {
    let step = match word.split_once(':') {
        Some(("count", input)) => input.parse().ok().map(Load::Count).map(Step::Load),
        Some(("time", input)) => input.parse().ok().map(Load::Time).map(Step::Load),
        _ => WORDS
            .iter()
            .find(|(known, _)| *known == word)
            .map(|(_, step)| *step),
    };
    step.or_else(|| word.parse().ok().map(Step::Number))
        .ok_or_else(|| format!("a formula has the unknown step `{}`", excerpt(word)))
}

impl From<&Binding> for StoredBinding {
    fn from(Binding { program, inputs }: &Binding) -> Self {
        let input = |(name, id): (&String, &MemberId)| StoredInput {
            name: name.clone(),
            group: id.group,
            event: id.member,
        };
        Self {
            steps: program
                .steps
                .iter()
                .map(step_word)
                .collect::<Vec<_>>()
                .join(" "),
            inputs: program.inputs.iter().zip(inputs).map(input).collect(),
        }
    }
}

impl TryFrom<StoredBinding> for Binding {
    type Error = String;

    fn try_from(stored: StoredBinding) -> Result<Self, String> {
        let steps = stored
            .steps
            .split_whitespace()
            .map(parse_step)
            .collect::<Result<_, _>>()?;
        let input = |StoredInput { name, group, event }| {
            (
                name,
                MemberId {
                    group,
                    member: event,
                },
            )
        };
        let (names, inputs) = stored.inputs.into_iter().map(input).unzip();
        Ok(Self {
            program: Program {
                steps,
                inputs: names,
            },
            inputs,
        })
    }
}

impl From<&Column> for StoredColumn {
    fn from(column: &Column) -> Self {
        Self {
            name: column.name.clone(),
            kind: column.kind,
            title: column.title.clone(),
            about: column.about.clone(),
            formula: column.formula.clone(),
            unit: Some(column.measure),
            range: [0, 1]
                .map(|end| Some(column.range[end]).filter(|&bound| bound != UNBOUNDED[end])),
            uncertain: column.uncertain,
            per_type: column.per_type,
            higher_is_better: column.higher_is_better,
            of_one_type: column.is_of_one_type,
            bindings: column
                .bindings
                .iter()
                .map(|binding| binding.as_ref().map(Into::into))
                .collect(),
            unavailable: column
                .unavailable
                .clone()
                .map(|Obstacle { cause, fix }| StoredObstacle { cause, fix }),
        }
    }
}

impl TryFrom<StoredColumn> for Column {
    type Error = String;

    fn try_from(stored: StoredColumn) -> Result<Self, String> {
        let bindings = stored
            .bindings
            .into_iter()
            .map(|binding| binding.map(Binding::try_from).transpose());
        Ok(Self {
            name: stored.name,
            kind: stored.kind,
            title: stored.title,
            about: stored.about,
            formula: stored.formula,
            measure: stored.unit.unwrap_or_default(),
            range: [0, 1].map(|end| stored.range[end].unwrap_or(UNBOUNDED[end])),
            uncertain: stored.uncertain,
            per_type: stored.per_type,
            higher_is_better: stored.higher_is_better,
            is_of_one_type: stored.of_one_type,
            bindings: bindings.collect::<Result<_, _>>()?,
            unavailable: stored
                .unavailable
                .map(|StoredObstacle { cause, fix }| Obstacle { cause, fix }),
        })
    }
}
