//! How a formula's value changes with the length of the interval.
//!
//! This is dimensional analysis. Under a steady load every count, `time(event)` and `seconds` is
//! proportional to the interval, so a formula's value goes with some power of its length.

use crate::formula::Operator;
use crate::program::{Load, Node};

/// What becomes of a value when the interval is longer, and the load is the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scaling {
    /// It grows with the interval, as a count or an energy does.
    Amount,
    /// It is an amount for each second. It stays the same, and those of separate CPUs add up.
    Rate,
    /// It stays the same and does not add up, as IPC or a temperature.
    Ratio,
    /// It follows no such rule, as `cycles + 1` or `cycles * cycles`.
    Other,
}

/// A power of the interval's length.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Power {
    /// That of the number 0, which fits every power.
    #[default]
    Any,
    Exactly(i32),
    /// That of a sum of unlike things.
    Mixed,
}

impl Power {
    fn of_sum(self, other: Self) -> Self {
        match (self, other) {
            (Self::Any, power) | (power, Self::Any) => power,
            _ if self == other => self,
            _ => Self::Mixed,
        }
    }

    /// `sign` is 1 for a product, and -1 for a quotient.
    fn of_product(self, other: Self, sign: i32) -> Self {
        match (self, other) {
            (Self::Any, _) | (_, Self::Any) => Self::Any,
            (Self::Exactly(a), Self::Exactly(b)) => {
                Self::Exactly(a.saturating_add(b.saturating_mul(sign)))
            }
            _ => Self::Mixed,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Dimension {
    /// The power with which the whole value goes.
    length: Power,
    /// The power of `seconds` alone, which tells a rate from a ratio of counts.
    seconds: Power,
}

impl Dimension {
    fn exactly(length: i32, seconds: i32) -> Self {
        Self {
            length: Power::Exactly(length),
            seconds: Power::Exactly(seconds),
        }
    }

    fn combine(self, other: Self, rule: impl Fn(Power, Power) -> Power) -> Self {
        Self {
            length: rule(self.length, other.length),
            seconds: rule(self.seconds, other.seconds),
        }
    }

    pub fn of(node: Node<Load, Self>) -> Self {
        match node {
            Node::Number(0.0) => Self::default(),
            Node::Number(_) => Self::exactly(0, 0),
            Node::Load(Load::Count(_) | Load::Time(_)) => Self::exactly(1, 0),
            Node::Load(Load::Seconds) => Self::exactly(1, 1),
            Node::Select([_, then, otherwise]) => then.combine(otherwise, Power::of_sum),
            Node::Apply(operator, [a, b]) => match operator {
                Operator::Multiply => a.combine(b, |a, b| a.of_product(b, 1)),
                Operator::Divide => a.combine(b, |a, b| a.of_product(b, -1)),
                Operator::Add | Operator::Subtract | Operator::Min | Operator::Max => {
                    a.combine(b, Power::of_sum)
                }
                // A comparison is 0 or 1.
                _ => Self::exactly(0, 0),
            },
        }
    }

    pub fn scaling(self) -> Scaling {
        match (self.length, self.seconds) {
            (Power::Exactly(1), _) => Scaling::Amount,
            (Power::Exactly(0) | Power::Mixed, Power::Exactly(-1)) | (Power::Any, _) => {
                Scaling::Rate
            }
            (Power::Exactly(0), _) => Scaling::Ratio,
            _ => Scaling::Other,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Scaling::*;
    use crate::program::{Meaning, Program};

    #[test]
    fn the_way_a_formula_is_written_does_not_matter() {
        for (formula, expected) in [
            ("1e-6 * x / seconds", Rate),
            ("x / seconds / 1e6", Rate),
            ("x / (1e3 * seconds) + y / seconds", Rate),
            ("if(x > y, max(x - y, 0) / seconds, 0)", Rate),
            ("x / y", Ratio),
            ("1 - x / y", Ratio),
            ("x / time(x)", Ratio),
            ("64 * (x + y)", Amount),
            ("x / y * seconds", Amount),
            ("x / y / seconds", Other),
            ("x + 1", Other),
        ] {
            let program = Program::compile(formula, &|_| Meaning::Input).unwrap();
            assert_eq!(program.scaling(), expected, "{formula}");
        }
    }
}
