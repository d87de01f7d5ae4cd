//! Shows cheaply that a formula compiles, so that checking a file need not compile each of its
//! formulas for every CPU.
//!
//! Each text is parsed once, to a [`Shape`]. What is left to do for a CPU is to follow the names.
//! Both branches of every `if` count here, so a formula that is not shown to compile may still do so.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;

use crate::formula::{self, Expr};
use crate::name::{Folded, same};
use crate::namespace::{Namespace, RESERVED};
use crate::problem::Mistake;
use crate::program::{MAX_DEPTH, MAX_STEPS};

/// At most how large a formula is, written out.
#[derive(Clone, Copy, Default)]
struct Size {
    steps: usize,
    depth: usize,
}

/// How a formula uses one name.
pub struct Use<'a> {
    /// Where it is first written.
    pub name: &'a str,
    number: usize,
    times: usize,
    deepest: usize,
    is_timed: bool,
}

/// A formula's own size, and its names in the order in which they are first written.
#[derive(Default)]
pub struct Shape<'a> {
    /// The text of which the names are slices.
    pub text: &'a str,
    pub uses: Vec<Use<'a>>,
    size: Size,
}

/// What a name is on one CPU.
#[derive(Clone, Copy)]
enum Finding {
    Unvisited,
    Event,
    Formula(Size),
    /// It is too large, or has a mistake, or is being visited and so is part of a cycle.
    Doubtful,
}

/// What has been found of each name on one CPU.
#[derive(Default)]
pub struct Findings(Vec<Finding>);

#[derive(Default)]
pub struct Shapes<'a> {
    numbers: HashMap<Folded<'a>, usize>,
    by_text: HashMap<&'a str, Result<Rc<Shape<'a>>, Mistake>>,
    /// Spares hashing a long text once for each CPU.
    by_address: HashMap<*const str, Rc<Shape<'a>>>,
}

impl<'a> Shapes<'a> {
    pub fn of(&mut self, text: &'a str) -> Result<Rc<Shape<'a>>, Mistake> {
        if let Some(shape) = self.by_address.get(&std::ptr::from_ref(text)) {
            return Ok(shape.clone());
        }
        let numbers = &mut self.numbers;
        let parse = || Ok(Rc::new(Shape::new(text, &formula::parse(text)?, numbers)));
        let shape = self.by_text.entry(text).or_insert_with(parse).clone()?;
        self.by_address.insert(text, shape.clone());
        Ok(shape)
    }

    pub fn surely_compiles(
        &mut self,
        shape: &Shape<'a>,
        names: &'a Namespace<'a>,
        findings: &mut Findings,
    ) -> bool {
        self.size(shape, names, findings, 0).is_some()
    }

    fn size(
        &mut self,
        shape: &Shape<'a>,
        names: &'a Namespace<'a>,
        findings: &mut Findings,
        nesting: usize,
    ) -> Option<Size> {
        if nesting > MAX_DEPTH {
            return None;
        }
        findings.0.resize(self.numbers.len(), Finding::Unvisited);
        let mut size = shape.size;
        for used in &shape.uses {
            if let Finding::Unvisited = findings.0[used.number] {
                findings.0[used.number] = Finding::Doubtful;
                findings.0[used.number] = self.visit(used.name, names, findings, nesting);
            }
            match findings.0[used.number] {
                Finding::Event => {}
                Finding::Formula(term) if !used.is_timed => {
                    size.steps = size
                        .steps
                        .saturating_add(used.times.saturating_mul(term.steps));
                    size.depth = size.depth.max(used.deepest + 1 + term.depth);
                }
                _ => return None,
            }
        }
        (size.steps <= MAX_STEPS && size.depth <= MAX_DEPTH).then_some(size)
    }

    fn visit(
        &mut self,
        name: &str,
        names: &'a Namespace<'a>,
        findings: &mut Findings,
        nesting: usize,
    ) -> Finding {
        if RESERVED.iter().any(|reserved| same(reserved, name)) {
            return Finding::Formula(Size::default());
        }
        let Some(text) = names.formula_of(name) else {
            return Finding::Event;
        };
        let Ok(shape) = self.of(text) else {
            return Finding::Doubtful;
        };
        let size = self.size(&shape, names, findings, nesting + 1);
        size.map_or(Finding::Doubtful, Finding::Formula)
    }
}

impl<'a> Shape<'a> {
    fn new(text: &'a str, expr: &Expr<'a>, numbers: &mut HashMap<Folded<'a>, usize>) -> Self {
        let mut shape = Self {
            text,
            ..Self::default()
        };
        let mut places = BTreeMap::new();
        let mut pending = vec![(expr, 0)];
        while let Some((expr, depth)) = pending.pop() {
            shape.size.steps += 1;
            shape.size.depth = shape.size.depth.max(depth);
            let parts: &[Expr<'a>] = match expr {
                Expr::Number(_) => &[],
                Expr::Binary(_, parts) => &parts[..],
                Expr::If(parts) => &parts[..],
                Expr::Name(name) | Expr::Time(name) => {
                    let next = numbers.len();
                    let number = *numbers.entry(Folded(name)).or_insert(next);
                    let place = *places.entry(number).or_insert(shape.uses.len());
                    if place == shape.uses.len() {
                        shape.uses.push(Use {
                            name,
                            number,
                            times: 0,
                            deepest: 0,
                            is_timed: false,
                        });
                    }
                    let used = &mut shape.uses[place];
                    used.times += 1;
                    used.deepest = used.deepest.max(depth);
                    used.is_timed |= matches!(expr, Expr::Time(_));
                    &[]
                }
            };
            pending.extend(parts.iter().rev().map(|part| (part, depth + 1)));
        }
        shape
    }
}
