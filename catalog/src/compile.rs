//! From a formula's text to a [`Program`].

use std::sync::Arc;

use foldhash::HashMap;

use crate::formula::{self, Expr, Operator};
use crate::name::{excerpt, same};
use crate::program::{Load, Program, Step, Term};

/// The most steps that a formula may have once the formulas that it names are written out.
pub const MAX_STEPS: usize = 100_000;
/// The longest chain of operators and named formulas.
pub const MAX_DEPTH: usize = 256;

/// What a name in a formula stands for.
pub enum Meaning<'a> {
    Input,
    Constant(f64),
    Formula(&'a str),
    /// A formula that has been compiled already.
    Compiled(Arc<Program>),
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

/// The terms that have been compiled under one meaning of the names.
///
/// A term is known by where its text lies, so a cache must not outlive the texts.
#[derive(Debug, Default)]
pub struct TermCache(HashMap<(usize, usize), Arc<Program>>);

impl Program {
    pub fn compile<'a>(
        text: &'a str,
        meaning: &dyn Fn(&str) -> Meaning<'a>,
    ) -> Result<Self, CompileError> {
        Self::compile_sharing(text, meaning, &mut TermCache::default())
    }

    /// Compiles one of many formulas that share their terms.
    pub fn compile_sharing<'a>(
        text: &'a str,
        meaning: &dyn Fn(&str) -> Meaning<'a>,
        cache: &mut TermCache,
    ) -> Result<Self, CompileError> {
        let mut compiler = Compiler {
            meaning,
            cache,
            path: Vec::new(),
        };
        compiler.compile(text, 0)
    }
}

struct Compiler<'m, 'a> {
    meaning: &'m dyn Fn(&str) -> Meaning<'a>,
    cache: &'m mut TermCache,
    /// The terms that are being compiled, the outermost first.
    path: Vec<&'a str>,
}

/// The program of one formula, so far.
#[derive(Default)]
struct Draft {
    steps: Vec<Step>,
    inputs: Vec<String>,
    terms: Vec<Term>,
    /// The greatest depth reached, counted from the outermost formula.
    deepest: usize,
}

impl<'a> Compiler<'_, 'a> {
    fn compile(&mut self, text: &'a str, depth: usize) -> Result<Program, CompileError> {
        let mut draft = Draft::default();
        self.emit(&mut draft, &formula::parse(text)?, depth)?;
        let mut program = Program::new(draft.steps, draft.inputs, draft.terms, Some(text.into()));
        program.depth = draft.deepest - depth;
        if program.written_out_len() > MAX_STEPS {
            return Err(CompileError::TooLarge);
        }
        Ok(program)
    }

    fn emit(
        &mut self,
        draft: &mut Draft,
        expr: &Expr<'a>,
        depth: usize,
    ) -> Result<(), CompileError> {
        draft.reach(depth)?;
        match expr {
            Expr::Number(number) => draft.steps.push(Step::Number(*number)),
            Expr::Name(name) if same(name, "seconds") => {
                draft.steps.push(Step::Load(Load::Seconds))
            }
            Expr::Name(name) => self.emit_name(draft, name, depth)?,
            Expr::Time(name) => {
                let Meaning::Input = (self.meaning)(name) else {
                    return Err(CompileError::NotAnEvent(excerpt(name)));
                };
                let input = draft.input(name);
                draft.steps.push(Step::Load(Load::Time(input)));
            }
            Expr::Binary(operator, parts) => {
                for part in &**parts {
                    self.emit(draft, part, depth + 1)?;
                }
                draft.apply(*operator);
            }
            Expr::If(parts) => {
                let [condition, then, otherwise] = &**parts;
                self.emit(draft, condition, depth + 1)?;
                // The branch not taken must not cost counters.
                if let Some(&Step::Number(known)) = draft.steps.last() {
                    draft.steps.pop();
                    let taken = if known == 0.0 { otherwise } else { then };
                    return self.emit(draft, taken, depth + 1);
                }
                self.emit(draft, then, depth + 1)?;
                self.emit(draft, otherwise, depth + 1)?;
                draft.steps.push(Step::Select);
            }
        }
        Ok(())
    }

    fn emit_name(
        &mut self,
        draft: &mut Draft,
        name: &'a str,
        depth: usize,
    ) -> Result<(), CompileError> {
        let term = match (self.meaning)(name) {
            Meaning::Input => {
                let input = draft.input(name);
                draft.steps.push(Step::Load(Load::Count(input)));
                return Ok(());
            }
            Meaning::Constant(value) => {
                let steps = vec![Step::Number(value)];
                let text = Some(format!("{value:?}"));
                let constant = Arc::new(Program::new(steps, Vec::new(), Vec::new(), text));
                draft.use_term(name, constant);
                return Ok(());
            }
            Meaning::Formula(text) => self.term(name, text, depth + 1)?,
            Meaning::Compiled(program) => program,
        };
        // Each term that has terms adds to the depth, which so bounds every recursion over programs.
        if term.written_out_len() > 1 || !term.terms().is_empty() {
            draft.reach(depth + 1 + term.depth)?;
        }
        draft.use_term(name, term);
        Ok(())
    }

    fn term(
        &mut self,
        name: &'a str,
        text: &'a str,
        depth: usize,
    ) -> Result<Arc<Program>, CompileError> {
        let key = (text.as_ptr().addr(), text.len());
        if let Some(known) = self.cache.0.get(&key) {
            return Ok(known.clone());
        }
        let start = self.path.iter().position(|earlier| same(earlier, name));
        self.path.push(name);
        if let Some(start) = start {
            let cycle = self.path[start..].iter().map(|name| excerpt(name));
            return Err(CompileError::Cycle(cycle.collect()));
        }
        let program = Arc::new(self.compile(text, depth)?);
        self.path.pop();
        self.cache.0.insert(key, program.clone());
        Ok(program)
    }
}

impl Draft {
    fn reach(&mut self, depth: usize) -> Result<(), CompileError> {
        self.deepest = self.deepest.max(depth);
        if depth > MAX_DEPTH {
            return Err(CompileError::TooLarge);
        }
        Ok(())
    }

    fn input(&mut self, name: &str) -> usize {
        let known = self.inputs.iter().position(|known| same(known, name));
        known.unwrap_or_else(|| {
            self.inputs.push(name.to_owned());
            self.inputs.len() - 1
        })
    }

    /// Works out an operation on two numbers at once.
    fn apply(&mut self, operator: Operator) {
        if let [.., Step::Number(a), Step::Number(b)] = self.steps[..]
            && operator.apply(a, b).is_finite()
        {
            self.steps.truncate(self.steps.len() - 2);
            self.steps.push(Step::Number(operator.apply(a, b)));
        } else {
            self.steps.push(Step::Apply(operator));
        }
    }

    fn use_term(&mut self, name: &str, program: Arc<Program>) {
        let constant = program.constant();
        let known = self.terms.iter().position(|term| same(&term.name, name));
        let index = known.unwrap_or_else(|| {
            let inputs = program.inputs.iter().map(|name| self.input(name)).collect();
            self.terms.push(Term {
                name: name.to_owned(),
                program,
                inputs,
            });
            self.terms.len() - 1
        });
        self.steps
            .push(constant.map_or(Step::Term(index), Step::Number));
    }
}
