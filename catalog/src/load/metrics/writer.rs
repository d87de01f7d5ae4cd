//! Writes a parsed formula in our own syntax, with our names in place of the vendor's.

use foldhash::HashMap;

use crate::formula::{Expr, Operator};
use crate::program::MAX_DEPTH;

/// What a vendor's name stands for: the value of `text`, divided by `factor`.
pub struct Operand {
    /// A name, a number, a call or a formula in brackets.
    pub text: String,
    /// Other than 1 for a metric that the vendor gives in percent, say, and we in base units.
    pub factor: f64,
}

impl From<String> for Operand {
    fn from(text: String) -> Self {
        Self { text, factor: 1.0 }
    }
}

/// Part of a formula, and how tightly it holds together.
pub struct Part {
    pub text: String,
    power: u8,
}

impl Part {
    const TIGHTEST: u8 = u8::MAX;

    pub fn whole(text: String) -> Self {
        Self {
            text,
            power: Self::TIGHTEST,
        }
    }

    pub fn number(number: f64) -> Self {
        // Twelve digits drop the noise of a change of unit, as in 70 * 0.01.
        let rounded = format!("{number:.12e}").parse().unwrap_or(number);
        Self::whole(rounded.to_string())
    }

    pub fn join(self, operator: Operator, right: Self) -> Self {
        let symbol = operator.symbol();
        let Some(power) = operator.binding_power() else {
            return Self::whole(format!("{symbol}({}, {})", self.text, right.text));
        };
        Self {
            text: format!(
                "{} {symbol} {}",
                self.at_least(power),
                right.at_least(power + 1)
            ),
            power,
        }
    }

    fn at_least(self, power: u8) -> String {
        if self.power < power {
            format!("({})", self.text)
        } else {
            self.text
        }
    }
}

pub struct Writer<'w> {
    pub operand: &'w mut dyn FnMut(&str) -> Operand,
    /// Whether the name is a latency that has no value here. Intel's formulas test for that with `>= 0`.
    pub is_unmeasured: &'w dyn Fn(&str) -> bool,
    /// Formulas that have names. Intel writes every metric out in full, and these fold it up again.
    pub named: &'w HashMap<String, String>,
}

impl Writer<'_> {
    pub fn write(&mut self, expr: &Expr) -> Result<Part, String> {
        self.part(expr, 0)
    }

    fn part(&mut self, expr: &Expr, depth: usize) -> Result<Part, String> {
        if depth > MAX_DEPTH {
            return Err("it is too large".to_owned());
        }
        let part = match expr {
            Expr::Number(number) => return Ok(Part::number(*number)),
            Expr::Name(name) | Expr::Time(name) => return Ok(self.name(name)),
            Expr::Binary(operator, parts) => match &**parts {
                // A threshold reads best with its limit in the metric's own unit.
                [Expr::Name(name), Expr::Number(limit)]
                    if matches!(operator, Operator::Less | Operator::Greater) =>
                {
                    let Operand { text, factor } = (self.operand)(name);
                    Part::whole(text).join(*operator, Part::number(limit * factor))
                }
                [left, right] => {
                    let left = self.part(left, depth + 1)?;
                    left.join(*operator, self.part(right, depth + 1)?)
                }
            },
            Expr::If(parts) => {
                let [condition, then, otherwise] = &**parts;
                if self.asks_for_unmeasured(condition) {
                    return self.part(otherwise, depth + 1);
                }
                Part::whole(format!(
                    "if({}, {}, {})",
                    self.part(condition, depth + 1)?.text,
                    self.part(then, depth + 1)?.text,
                    self.part(otherwise, depth + 1)?.text
                ))
            }
        };
        Ok(match self.named.get(&part.text) {
            Some(name) => Part::whole(name.clone()),
            None => part,
        })
    }

    fn name(&mut self, name: &str) -> Part {
        let Operand { text, factor } = (self.operand)(name);
        if factor == 1.0 {
            Part::whole(text)
        } else {
            Part::whole(text).join(Operator::Divide, Part::number(factor))
        }
    }

    fn asks_for_unmeasured(&self, condition: &Expr) -> bool {
        let Expr::Binary(Operator::AtLeast, parts) = condition else {
            return false;
        };
        matches!(**parts, [Expr::Name(name), Expr::Number(0.0)] if (self.is_unmeasured)(name))
    }
}
