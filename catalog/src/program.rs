//! A formula compiled to steps over numbered inputs, so that evaluating it looks nothing up.

use smallvec::SmallVec;

use crate::formula::{self, Expr, Operator};
use crate::name::{excerpt, same};

/// The most steps that a formula may have once the formulas that it names are written out.
pub const MAX_STEPS: usize = 10_000;
/// The longest chain of operators and named formulas.
pub const MAX_DEPTH: usize = 256;

/// One step of a stack machine.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Number(f64),
    Load(Load),
    Apply(Operator),
    Select,
}

/// A value that a program asks its caller for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Load {
    Count(usize),
    Time(usize),
    Seconds,
}

/// What a name in a formula stands for.
pub enum Meaning<'a> {
    Input,
    Constant(f64),
    Formula(&'a str),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CompileError {
    #[error("`{}` is defined through itself: {}", .0[0], .0.join(" -> "))]
    Cycle(Vec<String>),
    #[error(
        "the formula is too large written out: the limits are {MAX_STEPS} steps and {MAX_DEPTH} levels"
    )]
    TooLarge,
    #[error("`time` takes an event, and `{0}` is not one")]
    NotAnEvent(String),
    #[error(transparent)]
    Syntax(#[from] crate::problem::Mistake),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    /// A plain count has one step, which is kept in place.
    pub steps: SmallVec<[Step; 1]>,
    /// The names of the inputs that [`Load`] numbers.
    pub inputs: Vec<String>,
}

impl Program {
    pub fn compile<'a>(
        text: &'a str,
        meaning: &dyn Fn(&str) -> Meaning<'a>,
    ) -> Result<Self, CompileError> {
        let mut compiler = Compiler {
            program: Self::default(),
            meaning,
            path: Vec::new(),
            visits: 0,
        };
        compiler.emit(&formula::parse(text)?, 0)?;
        Ok(compiler.program)
    }

    /// Whether it is an amount divided by the interval, so that those of separate CPUs add up.
    pub fn is_rate(&self) -> bool {
        self.steps
            .ends_with(&[Step::Load(Load::Seconds), Step::Apply(Operator::Divide)])
    }

    /// The sum of two programs. The inputs of `other` follow its own.
    pub fn plus(mut self, other: &Self) -> Self {
        let first = self.inputs.len();
        self.steps
            .extend(other.steps.iter().map(|&step| match step {
                Step::Load(Load::Count(input)) => Step::Load(Load::Count(first + input)),
                Step::Load(Load::Time(input)) => Step::Load(Load::Time(first + input)),
                step => step,
            }));
        self.steps.push(Step::Apply(Operator::Add));
        self.inputs.extend_from_slice(&other.inputs);
        self
    }

    /// The value, or NaN where there is none. `stack` is scratch space that calls can share.
    #[inline]
    pub fn evaluate(&self, stack: &mut Vec<f64>, mut load: impl FnMut(Load) -> f64) -> f64 {
        let pop = |stack: &mut Vec<f64>| stack.pop().unwrap_or(f64::NAN);
        // The top is held apart, so a plain count never touches the stack.
        let mut top = None;
        stack.clear();
        for step in &self.steps {
            let last = top.unwrap_or(f64::NAN);
            if let (Step::Number(_) | Step::Load(_), Some(top)) = (step, top) {
                stack.push(top);
            }
            top = Some(match *step {
                Step::Number(number) => number,
                Step::Load(what) => load(what),
                Step::Apply(operator) => operator.apply(pop(stack), last),
                Step::Select => match (pop(stack), pop(stack)) {
                    (_, condition) if condition.is_nan() => f64::NAN,
                    (_, 0.0) => last,
                    (then, _) => then,
                },
            });
        }
        top.unwrap_or(f64::NAN)
    }
}

struct Compiler<'m, 'a> {
    program: Program,
    meaning: &'m dyn Fn(&str) -> Meaning<'a>,
    path: Vec<&'a str>,
    visits: usize,
}

impl<'a> Compiler<'_, 'a> {
    fn emit(&mut self, expr: &Expr<'a>, depth: usize) -> Result<(), CompileError> {
        self.visits += 1;
        if depth > MAX_DEPTH || self.visits > MAX_STEPS {
            return Err(CompileError::TooLarge);
        }
        let step = match expr {
            Expr::Number(number) => Step::Number(*number),
            Expr::Name(name) if same(name, "seconds") => Step::Load(Load::Seconds),
            Expr::Name(name) => match (self.meaning)(name) {
                Meaning::Input => Step::Load(Load::Count(self.input(name))),
                Meaning::Constant(value) => Step::Number(value),
                Meaning::Formula(text) => return self.inline(name, text, depth),
            },
            Expr::Time(name) => match (self.meaning)(name) {
                Meaning::Input => Step::Load(Load::Time(self.input(name))),
                _ => return Err(CompileError::NotAnEvent(excerpt(name))),
            },
            Expr::Binary(operator, parts) => {
                parts
                    .iter()
                    .try_for_each(|part| self.emit(part, depth + 1))?;
                let [.., Step::Number(a), Step::Number(b)] = self.program.steps[..] else {
                    self.program.steps.push(Step::Apply(*operator));
                    return Ok(());
                };
                let folded = operator.apply(a, b);
                if folded.is_finite() {
                    self.program.steps.truncate(self.program.steps.len() - 2);
                    Step::Number(folded)
                } else {
                    Step::Apply(*operator)
                }
            }
            Expr::If(parts) => {
                let [condition, then, otherwise] = &**parts;
                self.emit(condition, depth + 1)?;
                // The branch not taken must not cost counters.
                if let Some(&Step::Number(known)) = self.program.steps.last() {
                    self.program.steps.pop();
                    return self.emit(if known == 0.0 { otherwise } else { then }, depth + 1);
                }
                self.emit(then, depth + 1)?;
                self.emit(otherwise, depth + 1)?;
                Step::Select
            }
        };
        self.program.steps.push(step);
        Ok(())
    }

    fn inline(&mut self, name: &'a str, text: &'a str, depth: usize) -> Result<(), CompileError> {
        let start = self.path.iter().position(|earlier| same(earlier, name));
        self.path.push(name);
        if let Some(start) = start {
            return Err(CompileError::Cycle(
                self.path[start..]
                    .iter()
                    .map(|name| excerpt(name))
                    .collect(),
            ));
        }
        self.emit(&formula::parse(text)?, depth + 1)?;
        self.path.pop();
        Ok(())
    }

    fn input(&mut self, name: &str) -> usize {
        let inputs = &mut self.program.inputs;
        inputs
            .iter()
            .position(|known| same(known, name))
            .unwrap_or_else(|| {
                inputs.push(name.to_owned());
                inputs.len() - 1
            })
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
