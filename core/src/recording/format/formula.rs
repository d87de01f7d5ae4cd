//! Formulas, as stored: as text with their terms, and as steps for readers of version 1.

use std::collections::HashMap;
use std::sync::Arc;

use pmctop_catalog::formula::Operator;
use pmctop_catalog::name::{excerpt, same};
use pmctop_catalog::program::{Load, Meaning, Program, Step};
use serde::{Deserialize, Serialize};

use crate::plan::{Binding, MemberId};

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredBinding {
    /// In postfix order, as in `1000 count:0 * count:1 /`. Version 2 has them only where there is no text.
    #[serde(skip_serializing_if = "Option::is_none")]
    steps: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    formula: Option<String>,
    /// The plan's terms that the formula names, by index.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    terms: Vec<usize>,
    inputs: Vec<StoredInput>,
}

#[derive(Serialize, Deserialize)]
struct StoredInput {
    name: String,
    group: usize,
    event: usize,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct StoredTerm {
    name: String,
    formula: String,
    /// The earlier terms that it names, by index.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    terms: Vec<usize>,
}

/// Stores a plan's bindings, and gathers each of their terms once.
#[derive(Default)]
pub(crate) struct FormulaWriter {
    with_steps: bool,
    terms: Vec<StoredTerm>,
    by_content: HashMap<StoredTerm, usize>,
    /// Spares going through a shared term once for each of its users.
    by_address: HashMap<*const Program, usize>,
}

impl FormulaWriter {
    pub fn new(with_steps: bool) -> Self {
        Self {
            with_steps,
            ..Self::default()
        }
    }

    pub fn binding(&mut self, binding: &Binding) -> StoredBinding {
        let program = &binding.program;
        let inputs = program.inputs.iter().zip(&binding.inputs);
        let inputs = inputs.map(|(name, id)| StoredInput {
            name: name.clone(),
            group: id.group,
            event: id.member,
        });
        let mut steps = None;
        if self.with_steps || program.text().is_none() {
            let words: Vec<_> = program.written_out().iter().map(step_word).collect();
            steps = Some(words.join(" "));
        }
        StoredBinding {
            steps,
            formula: program.text().map(str::to_owned),
            terms: self.terms_of(program),
            inputs: inputs.collect(),
        }
    }

    fn terms_of(&mut self, program: &Program) -> Vec<usize> {
        let mut indices = Vec::new();
        for term in program.terms() {
            let address = Arc::as_ptr(&term.program);
            if let Some(&index) = self.by_address.get(&address)
                && same(&self.terms[index].name, &term.name)
            {
                indices.push(index);
                continue;
            }
            let stored = StoredTerm {
                name: term.name.clone(),
                formula: term.program.text().unwrap_or_default().to_owned(),
                terms: self.terms_of(&term.program),
            };
            let index = *self.by_content.entry(stored).or_insert_with_key(|stored| {
                self.terms.push(stored.clone());
                self.terms.len() - 1
            });
            self.by_address.insert(address, index);
            indices.push(index);
        }
        indices
    }

    pub(crate) fn into_terms(self) -> Vec<StoredTerm> {
        self.terms
    }
}

/// Compiles a plan's terms, and then its bindings.
pub(crate) struct FormulaReader {
    /// A term that does not compile matters only to a binding that has no steps.
    terms: Vec<(String, Result<Arc<Program>, String>)>,
}

impl FormulaReader {
    pub fn new(stored: Vec<StoredTerm>) -> Self {
        let mut reader = Self { terms: Vec::new() };
        for term in stored {
            let program = reader.compile(&term.formula, &term.terms);
            reader.terms.push((term.name, program.map(Arc::new)));
        }
        reader
    }

    fn compile(&self, formula: &str, terms: &[usize]) -> Result<Program, String> {
        let mut named = Vec::new();
        for &index in terms {
            let (name, program) = self
                .terms
                .get(index)
                .ok_or("a formula names a term that the plan lacks")?;
            named.push((name, program.clone()?));
        }
        let meaning = |name: &str| match named.iter().find(|(known, _)| same(known, name)) {
            Some((_, program)) => Meaning::Compiled(program.clone()),
            None => Meaning::Input,
        };
        Program::compile(formula, &meaning).map_err(|error| format!("in a formula: {error}"))
    }

    pub fn binding(&self, stored: StoredBinding) -> Result<Binding, String> {
        const UNSOUND: &str = "the plan has a formula that cannot be computed";
        let names: Vec<_> = stored
            .inputs
            .iter()
            .map(|input| input.name.clone())
            .collect();
        let from_text = stored
            .formula
            .map(|formula| self.compile(&formula, &stored.terms));
        let program = match stored.steps {
            Some(steps) => {
                let steps = steps
                    .split_whitespace()
                    .map(parse_step)
                    .collect::<Result<_, _>>()?;
                let from_steps = Program::from_steps(steps, names).ok_or(UNSOUND)?;
                // The steps decide, as a later release may write text that this one cannot read.
                match from_text {
                    Some(Ok(program)) if program == from_steps => program,
                    _ => from_steps,
                }
            }
            None => match from_text.transpose()? {
                Some(program) if program.inputs == names => program,
                _ => return Err(UNSOUND.to_owned()),
            },
        };
        let inputs = stored.inputs.iter().map(|input| MemberId {
            group: input.group,
            member: input.event,
        });
        Ok(Binding {
            program,
            inputs: inputs.collect(),
        })
    }
}

const WORDS: [(&str, Step); 16] = [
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
    ("and", Step::Apply(Operator::And)),
    ("or", Step::Apply(Operator::Or)),
    ("if", Step::Select),
    ("seconds", Step::Load(Load::Seconds)),
];

/// An operator's word is the one that formulas have for it.
pub(crate) fn step_word(step: &Step) -> String {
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
