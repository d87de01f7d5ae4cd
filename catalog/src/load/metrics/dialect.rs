//! The grammar of vendors' formulas.
//!
//! Intel's, perf's and Arm's differ only in the words that they use, so one parser reads all three.
//! Loosest first, they have `if else`, `|`, `^`, `&`, comparisons, `+ -`, `* /` and a minus sign.

use crate::formula::{Expr, MAX_LENGTH, MAX_OPERANDS, Operator, keyword};
use crate::name::excerpt;

/// Intel puts brackets around every term that it writes out, so its formulas nest deeper than ours may.
const MAX_NESTING: usize = 100;

/// Each symbol with its binding power. A symbol comes before those that it starts with.
const INFIX: [(&str, u8, Operator); 15] = [
    ("||", 1, Operator::Or),
    ("|", 1, Operator::Or),
    // Both sides are conditions, so they differ exactly if one of them holds.
    ("^", 2, Operator::Unequal),
    ("&&", 3, Operator::And),
    ("&", 3, Operator::And),
    ("<=", 4, Operator::AtMost),
    ("< =", 4, Operator::AtMost),
    (">=", 4, Operator::AtLeast),
    ("> =", 4, Operator::AtLeast),
    ("<", 4, Operator::Less),
    (">", 4, Operator::Greater),
    ("+", 5, Operator::Add),
    ("-", 5, Operator::Subtract),
    ("*", 6, Operator::Multiply),
    ("/", 6, Operator::Divide),
];

/// Its names are as the vendor wrote them: `a[0]`, `#SMT_on`, `cpu@X\,cmask\=1@k` or `source_count(X)`.
pub fn parse(text: &str) -> Result<Expr<'_>, String> {
    if text.len() > MAX_LENGTH {
        return Err(format!("it is longer than {MAX_LENGTH} bytes"));
    }
    let mut parser = Parser {
        rest: text,
        operands: 0,
    };
    let expr = parser.conditional(0)?;
    if parser.rest.trim().is_empty() {
        Ok(expr)
    } else {
        Err(parser.expected("an operator"))
    }
}

struct Parser<'a> {
    rest: &'a str,
    operands: usize,
}

impl<'a> Parser<'a> {
    fn expected(&self, what: &str) -> String {
        format!("expected {what} at `{}`", excerpt(self.rest.trim()))
    }

    fn take(&mut self, symbol: &str) -> bool {
        let after = self.rest.trim_start().strip_prefix(symbol);
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    fn require(&mut self, symbol: &str) -> Result<(), String> {
        if self.take(symbol) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{symbol}`")))
        }
    }

    fn conditional(&mut self, depth: usize) -> Result<Expr<'a>, String> {
        let then = self.binary(0, depth)?;
        if !keyword("if", &mut self.rest) {
            return Ok(then);
        }
        let condition = self.binary(0, depth)?;
        if !keyword("else", &mut self.rest) {
            return Err(self.expected("`else`"));
        }
        let otherwise = self.conditional(depth + 1)?;
        Ok(Expr::If(Box::new([condition, then, otherwise])))
    }

    /// Reads operands for as long as the operators between them bind more tightly than `floor`.
    fn binary(&mut self, floor: u8, depth: usize) -> Result<Expr<'a>, String> {
        let mut left = self.operand(depth)?;
        loop {
            let rest = self.rest.trim_start();
            match INFIX.iter().find(|(symbol, ..)| rest.starts_with(symbol)) {
                Some(&(symbol, power, operator)) if power > floor => {
                    self.rest = &rest[symbol.len()..];
                    left = Expr::binary(operator, left, self.binary(power, depth)?);
                }
                _ => return Ok(left),
            }
        }
    }

    fn operand(&mut self, depth: usize) -> Result<Expr<'a>, String> {
        self.operands += 1;
        if depth > MAX_NESTING || self.operands > MAX_OPERANDS {
            return Err("it is too large".to_owned());
        }
        if self.take("-") {
            let negated = self.operand(depth + 1)?;
            return Ok(Expr::binary(Operator::Subtract, Expr::Number(0.0), negated));
        }
        if self.take("(") {
            let inner = self.conditional(depth + 1)?;
            self.require(")")?;
            return Ok(inner);
        }
        let start = self.rest.trim_start();
        let (word, rest) = start.split_at(word_length(start));
        if word.is_empty() {
            return Err(self.expected("a number, a name or `(`"));
        }
        self.rest = rest;
        if starts_like_number(word)
            && let Ok(number) = word.parse::<f64>()
            && number.is_finite()
        {
            return Ok(Expr::Number(number));
        }
        if !self.take("(") {
            return Ok(Expr::Name(word));
        }
        let operator = match word {
            "min" => Operator::Min,
            "max" => Operator::Max,
            // perf gives 0 where the divisor is 0. That is no measurement, so here the value is missing.
            "d_ratio" => Operator::Divide,
            // The other functions ask about the machine, so each call is a name for its answer.
            _ => {
                self.rest = &self.rest[word_length(self.rest)..];
                self.require(")")?;
                return Ok(Expr::Name(&start[..start.len() - self.rest.len()]));
            }
        };
        let mut call = self.conditional(depth + 1)?;
        while self.take(",") {
            call = Expr::binary(operator, call, self.conditional(depth + 1)?);
        }
        self.require(")")?;
        Ok(call)
    }
}

fn starts_like_number(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit() || c == '.')
}

/// The bytes of the number or name that starts the text. A backslash makes the next character part of it.
fn word_length(text: &str) -> usize {
    let mut previous = ' ';
    let mut is_in_fields = false;
    for (at, c) in text.char_indices() {
        is_in_fields ^= c == '@';
        let is_sign_of_exponent =
            "+-".contains(c) && "eE".contains(previous) && starts_like_number(text);
        let belongs = c.is_ascii_alphanumeric()
            || "_.:@#[]\\".contains(c)
            || previous == '\\'
            || is_in_fields && c == '='
            || is_sign_of_exponent;
        if !belongs {
            return at;
        }
        previous = c;
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vendors_formula_is_the_same_tree_as_ours() {
        for (theirs, ours) in [
            ("a - b - 2e-3 * -c", "a - b - 0.002 * -c"),
            ("a / 2 if b > = 0 else c", "if(b >= 0, a / 2, c)"),
            ("a if b else c if d else e", "if(b, a, if(d, c, e))"),
            ("a > 1 | b > .2 && c < 3", "a > 1 or b > 0.2 and c < 3"),
            ("a | b ^ 1", "a or b != 1"),
            ("d_ratio( a , max(b, 1) )", "a / max(b, 1)"),
        ] {
            assert_eq!(parse(theirs), Ok(crate::formula::parse(ours).unwrap()));
        }
    }

    #[test]
    fn names_keep_their_escapes_and_arguments() {
        let text = r"cpu@X\,cmask\=1@k-a[0]*#SMT_on/source_count(Y.Z)";
        assert_eq!(
            parse(text).unwrap().names(),
            [r"cpu@X\,cmask\=1@k", "a[0]", "#SMT_on", "source_count(Y.Z)"]
        );
    }

    #[test]
    fn what_cannot_be_read_is_an_error() {
        for text in ["", "a if b", "a % 2", "(a", "a b", &"(".repeat(9000)] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
