//! A formula compiled to steps over numbered inputs, so that evaluating it looks nothing up.
//!
//! A formula that another names is a *term* of it. A term is compiled once and shared by all of its
//! users. A [`Graph`](crate::graph::Graph) then evaluates it once for all of them.

use std::sync::Arc;

pub use crate::compile::{CompileError, MAX_DEPTH, MAX_STEPS, Meaning, TermCache};
use crate::formula::Operator;
use crate::graph::GraphBuilder;
use crate::scaling::Dimension;
pub use crate::scaling::Scaling;

/// One step of a stack machine.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Number(f64),
    Load(Load),
    Apply(Operator),
    /// Takes a condition and two values.
    Select,
    /// The value of one of [`Program::terms`].
    Term(usize),
}

/// A value that a program asks its caller for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Load {
    Count(usize),
    Time(usize),
    Seconds,
}

impl Load {
    fn renumbered(self, number: impl Fn(usize) -> usize) -> Self {
        match self {
            Self::Count(input) => Self::Count(number(input)),
            Self::Time(input) => Self::Time(number(input)),
            Self::Seconds => Self::Seconds,
        }
    }
}

/// A step together with its operands.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Node<Leaf, Operand> {
    Number(f64),
    Load(Leaf),
    Apply(Operator, [Operand; 2]),
    Select([Operand; 3]),
}

impl<Leaf: Copy, Operand: Copy> Node<Leaf, Operand> {
    pub fn operands(&self) -> &[Operand] {
        match self {
            Self::Number(_) | Self::Load(_) => &[],
            Self::Apply(_, operands) => operands,
            Self::Select(operands) => operands,
        }
    }

    pub fn with_leaf<Other>(self, leaf: impl Fn(Leaf) -> Other) -> Node<Other, Operand> {
        match self {
            Self::Number(number) => Node::Number(number),
            Self::Load(load) => Node::Load(leaf(load)),
            Self::Apply(operator, operands) => Node::Apply(operator, operands),
            Self::Select(operands) => Node::Select(operands),
        }
    }

    /// NaN where arithmetic has no answer. `None` if any operand is, even in a branch not taken.
    #[inline]
    pub fn value(
        self,
        load: impl FnOnce(Leaf) -> Option<f64>,
        get: impl Fn(Operand) -> Option<f64>,
    ) -> Option<f64> {
        match self {
            Self::Number(number) => Some(number),
            Self::Load(leaf) => load(leaf),
            Self::Apply(operator, [a, b]) => Some(operator.apply(get(a)?, get(b)?)),
            Self::Select([condition, then, otherwise]) => {
                let condition = get(condition)?;
                let then = get(then)?;
                let otherwise = get(otherwise)?;
                Some(match condition {
                    0.0 => otherwise,
                    _ if condition.is_nan() => f64::NAN,
                    _ => then,
                })
            }
        }
    }
}

/// A name in a formula that stands for another formula, or for a constant.
#[derive(Clone, Debug)]
pub struct Term {
    pub name: String,
    pub program: Arc<Program>,
    /// For each of its inputs, the number that its user gives that input.
    pub(crate) inputs: Vec<usize>,
}

impl Term {
    pub(crate) fn in_user(&self, load: Load) -> Load {
        load.renumbered(|input| self.inputs[input])
    }
}

/// A compiled formula. Two are equal if they are the same with their terms written out.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// The names of the inputs that [`Load`] numbers, its terms' included.
    pub inputs: Vec<String>,
    steps: Vec<Step>,
    terms: Vec<Term>,
    text: Option<String>,
    /// How deep its operators and terms nest.
    pub(crate) depth: usize,
    written_out_len: usize,
    dimension: Dimension,
    uses_seconds: bool,
    uses_event_time: bool,
}

impl Program {
    /// Its steps must leave one value, and use only these inputs and terms.
    pub(crate) fn new(
        steps: Vec<Step>,
        inputs: Vec<String>,
        terms: Vec<Term>,
        text: Option<String>,
    ) -> Self {
        let mut program = Self {
            inputs,
            steps,
            terms,
            text,
            ..Self::default()
        };
        for step in &program.steps {
            let mut len = 1;
            match *step {
                Step::Load(Load::Seconds) => program.uses_seconds = true,
                Step::Load(Load::Time(_)) => program.uses_event_time = true,
                Step::Term(term) => {
                    let term = &program.terms[term].program;
                    program.uses_seconds |= term.uses_seconds;
                    program.uses_event_time |= term.uses_event_time;
                    len = term.written_out_len;
                }
                _ => {}
            }
            program.written_out_len = program.written_out_len.saturating_add(len);
        }
        let dimension = program.walk(
            &mut (),
            &mut Vec::new(),
            |(), node| Dimension::of(node),
            |(), term| term.program.dimension,
        );
        program.dimension = dimension.unwrap_or_default();
        program
    }

    /// The count of one event.
    pub fn count(name: &str) -> Self {
        let steps = vec![Step::Load(Load::Count(0))];
        Self::new(steps, vec![name.to_owned()], Vec::new(), None)
    }

    /// `None` unless each input exists, and the steps leave exactly one value.
    pub fn from_steps(steps: Vec<Step>, inputs: Vec<String>) -> Option<Self> {
        let mut values = 0usize;
        for step in &steps {
            let operands = match *step {
                Step::Load(Load::Count(input) | Load::Time(input)) if input >= inputs.len() => {
                    return None;
                }
                Step::Term(_) => return None,
                Step::Number(_) | Step::Load(_) => 0,
                Step::Apply(_) => 2,
                Step::Select => 3,
            };
            values = values.checked_sub(operands)? + 1;
        }
        if values != 1 {
            return None;
        }
        Some(Self::new(steps, inputs, Vec::new(), None))
    }

    /// The sum of two programs. The inputs of `other` follow this one's.
    pub fn plus(self, other: &Self) -> Self {
        let inputs = [&self.inputs[..], &other.inputs[..]].concat();
        let split = self.inputs.len();
        let parts = [(self, 0..split), (other.clone(), split..inputs.len())];
        let terms = parts.map(|(program, inputs)| Term {
            name: String::new(),
            program: Arc::new(program),
            inputs: inputs.collect(),
        });
        let steps = vec![Step::Term(0), Step::Term(1), Step::Apply(Operator::Add)];
        Self::new(steps, inputs, terms.into(), None)
    }

    /// The formula that it was compiled from, if it was.
    pub fn text(&self) -> Option<&str> {
        self.text.as_deref()
    }

    /// What the names in its own text stand for, other than events.
    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    pub(crate) fn constant(&self) -> Option<f64> {
        match self.steps[..] {
            [Step::Number(number)] => Some(number),
            _ => None,
        }
    }

    pub fn scaling(&self) -> Scaling {
        self.dimension.scaling()
    }

    pub fn uses_seconds(&self) -> bool {
        self.uses_seconds
    }

    /// Whether it has a `time(event)`.
    pub fn uses_event_time(&self) -> bool {
        self.uses_event_time
    }

    /// The number of its own steps, in which a term is one.
    pub fn own_len(&self) -> usize {
        self.steps.len()
    }

    /// The length of [`written_out`](Self::written_out).
    pub fn written_out_len(&self) -> usize {
        self.written_out_len
    }

    /// Its steps, with each term's in the term's place.
    pub fn written_out(&self) -> Vec<Step> {
        let mut steps = Vec::with_capacity(self.written_out_len);
        for &step in &self.steps {
            let Step::Term(term) = step else {
                steps.push(step);
                continue;
            };
            let term = &self.terms[term];
            let own = term.program.written_out().into_iter();
            steps.extend(own.map(|step| match step {
                Step::Load(load) => Step::Load(term.in_user(load)),
                other => other,
            }));
        }
        steps
    }

    /// Runs the steps over any kind of value, which `of_node` and `of_term` make. They share `state`.
    #[inline]
    pub(crate) fn walk<State, Value: Copy>(
        &self,
        state: &mut State,
        stack: &mut Vec<Value>,
        mut of_node: impl FnMut(&mut State, Node<Load, Value>) -> Value,
        mut of_term: impl FnMut(&mut State, &Term) -> Value,
    ) -> Option<Value> {
        for step in &self.steps {
            let value = match *step {
                Step::Number(number) => of_node(state, Node::Number(number)),
                Step::Load(load) => of_node(state, Node::Load(load)),
                Step::Apply(operator) => of_node(state, Node::Apply(operator, pop(stack)?)),
                Step::Select => of_node(state, Node::Select(pop(stack)?)),
                Step::Term(term) => of_term(state, &self.terms[term]),
            };
            stack.push(value);
        }
        stack.pop()
    }

    /// The value, or NaN where there is none. `stack` is scratch space that calls can share.
    ///
    /// This evaluates a term each time that it is named, so large formulas are better put in a graph.
    pub fn evaluate(&self, stack: &mut Vec<f64>, mut load: impl FnMut(Load) -> f64) -> f64 {
        self.evaluate_with(stack, &mut load)
    }

    fn evaluate_with(&self, stack: &mut Vec<f64>, mut load: &mut dyn FnMut(Load) -> f64) -> f64 {
        let value = self.walk(
            &mut load,
            stack,
            |load, node| {
                node.value(|leaf| Some(load(leaf)), Some)
                    .unwrap_or(f64::NAN)
            },
            |load, term| {
                let mut own = |leaf| load(term.in_user(leaf));
                term.program.evaluate_with(&mut Vec::new(), &mut own)
            },
        );
        value.unwrap_or(f64::NAN)
    }
}

#[inline]
fn pop<Value: Copy, const N: usize>(stack: &mut Vec<Value>) -> Option<[Value; N]> {
    let top = *stack.last_chunk()?;
    stack.truncate(stack.len() - N);
    Some(top)
}

impl PartialEq for Program {
    fn eq(&self, other: &Self) -> bool {
        if self.inputs != other.inputs || self.written_out_len != other.written_out_len {
            return false;
        }
        if self.terms.is_empty() && other.terms.is_empty() {
            return self.steps == other.steps;
        }
        let mut graph = GraphBuilder::default();
        graph.add(self, &|load| load) == graph.add(other, &|load| load)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compile(text: &str) -> Result<Program, CompileError> {
        Program::compile(text, &|name| match name {
            "smt" => Meaning::Constant(1.0),
            "twice" => Meaning::Formula("2 * a"),
            "ping" => Meaning::Formula("pong + 1"),
            "pong" => Meaning::Formula("ping"),
            _ => Meaning::Input,
        })
    }

    /// With a = 6, b = 4, zero = 0, and an interval of 2 s.
    fn value(text: &str) -> f64 {
        let program = compile(text).unwrap();
        program.evaluate(&mut Vec::new(), |load| match load {
            Load::Count(n) => {
                [("a", 6.0), ("b", 4.0), ("zero", 0.0)]
                    .iter()
                    .find(|i| i.0 == program.inputs[n])
                    .unwrap()
                    .1
            }
            Load::Time(_) | Load::Seconds => 2.0,
        })
    }

    #[test]
    fn arithmetic_follows_the_usual_rules() {
        for (text, expected) in [
            ("a - b - 1", 1.0),
            ("a + b * 2", 14.0),
            ("a / b / 3", 0.5),
            ("-a * -(b + 1)", 30.0),
            ("min(a, b, 5) + max(a, 1e1)", 14.0),
            ("if(a > b + 1, twice / seconds, 1 / zero)", 6.0),
            ("if(a <= b, 1, 2)", 2.0),
            ("a > 5 and b > 5", 0.0),
            ("a > 5 or b > 5 and zero", 1.0),
            ("(a > 5 OR b > 5) and zero", 0.0),
            ("not a < 5 and not(zero)", 1.0),
            ("a and -b", 1.0),
            ("a / zero > 1 or a > 1", 1.0),
            ("a / zero > 1 and a < 1", 0.0),
        ] {
            assert_eq!(value(text), expected, "{text}");
        }
    }

    #[test]
    fn a_missing_value_is_never_turned_into_a_number() {
        for text in [
            "a / zero",
            "min(1, a / zero)",
            "max(zero / zero, 1)",
            "if(a / zero > 1, 1, 2)",
            "a / zero > 1 or a < 1",
            "a / zero > 1 and a > 1",
            "not a / zero",
        ] {
            assert!(value(text).is_nan(), "{text}");
        }
    }

    #[test]
    fn a_known_condition_drops_the_other_branch() {
        assert_eq!(compile("if(smt == 1, a, b)").unwrap().inputs, ["a"]);
    }

    #[test]
    fn cycles_are_named() {
        assert!(
            compile("ping")
                .unwrap_err()
                .to_string()
                .ends_with("ping -> pong -> ping")
        );
    }
}
