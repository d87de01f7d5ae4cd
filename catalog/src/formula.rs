//! The grammar of formulas.

use winnow::ascii::{float, multispace0};
use winnow::combinator::{Infix, alt, delimited, expression, opt};
use winnow::error::ContextError;
use winnow::prelude::*;
use winnow::token::{one_of, take_while};

use crate::name::{excerpt, suggestion};
use crate::problem::Mistake;

/// The longest formula, in bytes.
pub const MAX_LENGTH: usize = 65_536;
/// The most numbers, names and brackets in a formula, which bounds the depth of its tree.
pub(crate) const MAX_OPERANDS: usize = 8192;
/// The deepest nesting of brackets and signs.
pub const MAX_NESTING: usize = 32;

/// An operation on two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Min,
    Max,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
    And,
    Or,
}

impl Operator {
    /// How a formula writes it.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Min => "min",
            Self::Max => "max",
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
            Self::Equal => "==",
            Self::Unequal => "!=",
            Self::And => "and",
            Self::Or => "or",
        }
    }

    /// More for an operator that holds its operands more tightly. `None` for a function.
    pub fn binding_power(self) -> Option<u8> {
        match self {
            Self::Min | Self::Max => None,
            Self::Or => Some(0),
            Self::And => Some(1),
            Self::Add | Self::Subtract => Some(3),
            Self::Multiply | Self::Divide => Some(4),
            _ => Some(2),
        }
    }

    /// NaN stands for a missing value, and spreads, unless one side of `and` or `or` decides alone.
    #[inline]
    pub fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide if b == 0.0 => f64::NAN,
            Self::Divide => a / b,
            Self::And if a == 0.0 || b == 0.0 => 0.0,
            Self::Or if a.abs() > 0.0 || b.abs() > 0.0 => 1.0,
            _ if a.is_nan() || b.is_nan() => f64::NAN,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Less => (a < b).into(),
            Self::AtMost => (a <= b).into(),
            Self::Greater => (a > b).into(),
            Self::AtLeast => (a >= b).into(),
            Self::Equal => (a == b).into(),
            Self::Unequal => (a != b).into(),
            Self::And => 1.0,
            Self::Or => 0.0,
        }
    }
}

/// A parsed formula. Its names are slices of the text.
#[derive(Clone, Debug, PartialEq)]
pub enum Expr<'a> {
    Number(f64),
    Name(&'a str),
    /// `time(event)`
    Time(&'a str),
    Binary(Operator, Box<[Expr<'a>; 2]>),
    If(Box<[Expr<'a>; 3]>),
}

impl<'a> Expr<'a> {
    pub(crate) fn binary(operator: Operator, a: Self, b: Self) -> Self {
        Self::Binary(operator, Box::new([a, b]))
    }

    /// Every name that the formula uses, in both branches of each `if`.
    pub fn names(&self) -> Vec<&'a str> {
        let (mut names, mut pending) = (Vec::new(), vec![self]);
        while let Some(expr) = pending.pop() {
            match expr {
                Self::Number(_) => {}
                Self::Name(name) | Self::Time(name) => names.push(*name),
                Self::Binary(_, parts) => pending.extend(parts.iter().rev()),
                Self::If(parts) => pending.extend(parts.iter().rev()),
            }
        }
        names
    }
}

/// The bytes of `whole` that its slice `part` covers.
pub fn span_of(part: &str, whole: &str) -> std::ops::Range<usize> {
    let start = (part.as_ptr() as usize).saturating_sub(whole.as_ptr() as usize);
    start..start + part.len()
}

pub fn parse(text: &str) -> Result<Expr<'_>, Mistake> {
    if text.len() > MAX_LENGTH {
        return Err(Mistake::new(
            format!("the formula is longer than {MAX_LENGTH} bytes"),
            0..1,
        ));
    }
    let grammar = Grammar {
        text,
        operands: std::cell::Cell::new(0),
        mistake: std::cell::OnceCell::new(),
    };
    let mut rest = text;
    let parsed = grammar.formula(&mut rest, 0);
    match (grammar.mistake.into_inner(), parsed) {
        (Some(mistake), _) => Err(mistake),
        (None, Ok(expr)) if rest.is_empty() => Ok(expr),
        (None, _) => Err(Mistake::new(
            "expected an operator",
            span_of(first_word(rest), text),
        )),
    }
}

fn first_word(text: &str) -> &str {
    &text[..text.find(char::is_whitespace).unwrap_or(text.len())]
}

struct Grammar<'a> {
    text: &'a str,
    operands: std::cell::Cell<usize>,
    /// The first mistake is the innermost, and so the most useful.
    mistake: std::cell::OnceCell<Mistake>,
}

type Parsed<T> = Result<T, ContextError>;

macro_rules! infix {
    ($symbol:literal, $power:literal, $operator:ident) => {
        $symbol.value(Infix::Left($power, |_, a, b| {
            Ok(Expr::Binary(Operator::$operator, Box::new([a, b])))
        }))
    };
}

impl<'a> Grammar<'a> {
    fn fail<T>(&self, message: impl Into<String>, at: &str) -> Parsed<T> {
        self.mistake
            .get_or_init(|| Mistake::new(message, span_of(first_word(at), self.text)));
        Err(ContextError::new())
    }

    fn formula(&self, input: &mut &'a str, depth: usize) -> Parsed<Expr<'a>> {
        let mut expr = self.conjunction(input, depth)?;
        while keyword("or", input) {
            expr = Expr::binary(Operator::Or, expr, self.conjunction(input, depth)?);
        }
        Ok(expr)
    }

    fn conjunction(&self, input: &mut &'a str, depth: usize) -> Parsed<Expr<'a>> {
        let mut expr = self.negation(input, depth)?;
        while keyword("and", input) {
            expr = Expr::binary(Operator::And, expr, self.negation(input, depth)?);
        }
        Ok(expr)
    }

    fn negation(&self, input: &mut &'a str, depth: usize) -> Parsed<Expr<'a>> {
        // Past the limit, the first operand reports the depth.
        if depth <= MAX_NESTING && keyword("not", input) {
            let negated = self.negation(input, depth + 1)?;
            return Ok(Expr::binary(Operator::Equal, negated, Expr::Number(0.0)));
        }
        self.comparison(input, depth)
    }

    fn comparison(&self, input: &mut &'a str, depth: usize) -> Parsed<Expr<'a>> {
        let comparison = alt((
            infix!("<=", 1, AtMost),
            infix!(">=", 1, AtLeast),
            infix!("==", 1, Equal),
            infix!("!=", 1, Unequal),
            infix!("<", 1, Less),
            infix!(">", 1, Greater),
        ));
        let arithmetic = alt((
            infix!("+", 3, Add),
            infix!("-", 3, Subtract),
            infix!("*", 5, Multiply),
            infix!("/", 5, Divide),
        ));
        expression(|input: &mut &'a str| self.operand(input, depth))
            .infix(alt((comparison, arithmetic)))
            .parse_next(input)
    }

    fn operand(&self, input: &mut &'a str, depth: usize) -> Parsed<Expr<'a>> {
        multispace0(input)?;
        if depth > MAX_NESTING {
            return self.fail(
                format!("the formula nests deeper than {MAX_NESTING} levels"),
                input,
            );
        }
        self.operands.set(self.operands.get() + 1);
        if self.operands.get() > MAX_OPERANDS {
            return self.fail(
                format!("the formula is longer than {MAX_OPERANDS} operands"),
                input,
            );
        }
        let mut name = (
            one_of(|c: char| c.is_ascii_alphabetic() || c == '_'),
            take_while(0.., continues_name),
        )
            .take();
        let expr = if symbol('-', input)? {
            Expr::Binary(
                Operator::Subtract,
                Box::new([Expr::Number(0.0), self.operand(input, depth + 1)?]),
            )
        } else if symbol('(', input)? {
            let inner = self.formula(input, depth + 1)?;
            self.close(input, inner)?
        } else if let Some(name) = opt(name.by_ref()).parse_next(input)? {
            if symbol('(', input)? {
                self.call(name, input, depth + 1)?
            } else {
                Expr::Name(name)
            }
        } else if let Some(number) = opt(float.verify(|n: &f64| n.is_finite())).parse_next(input)? {
            Expr::Number(number)
        } else {
            return self.fail("expected a number, a name or `(`", input);
        };
        multispace0(input)?;
        Ok(expr)
    }

    fn close(&self, input: &mut &'a str, inner: Expr<'a>) -> Parsed<Expr<'a>> {
        if symbol(')', input)? {
            Ok(inner)
        } else {
            self.fail("expected an operator or `)`", input)
        }
    }

    fn call(&self, function: &'a str, input: &mut &'a str, depth: usize) -> Parsed<Expr<'a>> {
        let mut arguments = vec![self.formula(input, depth)?];
        while symbol(',', input)? {
            arguments.push(self.formula(input, depth)?);
        }
        let fold = |operator, arguments: Vec<Expr<'a>>| {
            if arguments.len() < 2 {
                return Err("two or more values");
            }
            let folded = arguments
                .into_iter()
                .reduce(|a, b| Expr::Binary(operator, Box::new([a, b])));
            folded.ok_or("two or more values")
        };
        let call = match function.to_ascii_lowercase().as_str() {
            "min" => fold(Operator::Min, arguments),
            "max" => fold(Operator::Max, arguments),
            "if" => arguments
                .try_into()
                .map(Expr::If)
                .map_err(|_| "a condition and two values"),
            "time" => match arguments[..] {
                [Expr::Name(event)] => Ok(Expr::Time(event)),
                _ => Err("the name of one event"),
            },
            _ => {
                let near = suggestion(function, ["min", "max", "if", "time"]);
                return self.fail(
                    format!("unknown function `{}`{near}", excerpt(function)),
                    function,
                );
            }
        };
        match call {
            Ok(call) => self.close(input, call),
            Err(wanted) => self.fail(format!("`{function}` takes {wanted}"), function),
        }
    }
}

fn continues_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '.'
}

/// Takes the word `wanted` if it comes next, whole.
pub(crate) fn keyword(wanted: &str, input: &mut &str) -> bool {
    let Some((word, rest)) = input.trim_start().split_at_checked(wanted.len()) else {
        return false;
    };
    let is_next = word.eq_ignore_ascii_case(wanted) && !rest.starts_with(continues_name);
    if is_next {
        *input = rest;
    }
    is_next
}

/// Takes `wanted` if it comes next.
fn symbol(wanted: char, input: &mut &str) -> Parsed<bool> {
    opt(delimited(multispace0, wanted, multispace0))
        .map(|found| found.is_some())
        .parse_next(input)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mistakes_point_at_their_place() {
        for (text, at, words) in [
            ("a + * b", 4, "expected a number"),
            ("a b", 2, "expected an operator"),
            ("(a + b", 6, "`)`"),
            ("1 + mni(a, b)", 4, "did you mean `min`"),
            ("if(a, b)", 0, "a condition and two values"),
            ("a /", 3, "expected a number"),
        ] {
            let mistake = parse(text).unwrap_err();
            assert_eq!(mistake.span.start, at, "{text}");
            assert!(mistake.message.contains(words), "{text}: {mistake}");
        }
    }

    #[test]
    fn depth_and_length_are_limited() {
        assert!(
            parse(&"(".repeat(2000))
                .unwrap_err()
                .message
                .contains("nests deeper")
        );
        assert!(
            parse(&"-".repeat(2000))
                .unwrap_err()
                .message
                .contains("nests deeper")
        );
        assert!(
            parse(&"not ".repeat(2000))
                .unwrap_err()
                .message
                .contains("nests deeper")
        );
        assert!(
            parse(&"1+".repeat(9000))
                .unwrap_err()
                .message
                .contains("longer")
        );
    }

    #[test]
    fn names_may_hold_dots_and_start_like_numbers() {
        assert_eq!(
            parse("e * L2_RQSTS.MISS / info").unwrap().names(),
            ["e", "L2_RQSTS.MISS", "info"]
        );
    }
}
