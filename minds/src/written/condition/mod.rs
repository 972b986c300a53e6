//! The condition language, such as `hp_percent < 30 and foe.winding_up`.

mod parse;

pub(crate) use parse::Literal;

use super::context::{BindContext, blame};
use hexgym_env::input::{InputError, Node, Result};
use hexgym_env::{Mask, SenseKind, View};
use parse::{Operator, Syntax};
use std::ops::RangeInclusive;

/// A condition as written, which knows senses only by name.
#[derive(Clone)]
pub struct Condition {
    syntax: Syntax,
    node: Option<Node>,
}

/// A condition or an amount bound to a role, with its names resolved to indices. True is 1 and false is 0.
pub(crate) enum Test {
    Constant(f32),
    Sense(usize),
    Within(usize, RangeInclusive<f32>),
    Can(Mask),
    Binary(Operator, Box<[Test; 2]>),
}

impl Condition {
    /// Builds the condition that each sense is within its range, and that the condition text `written` holds if given.
    pub fn all(
        ranges: impl Iterator<Item = (usize, RangeInclusive<f32>)>,
        written: Option<&str>,
    ) -> Result<Self> {
        let written = written.map(parse::parse).transpose().map_err(InputError::new)?;
        let clauses =
            ranges.map(|(sense, range)| Syntax::Within(sense, range)).chain(written.map(|parsed| parsed.0));
        let syntax = clauses.reduce(|left, right| Syntax::Binary(Operator::And, [left, right].into()));
        Ok(Self { syntax: syntax.unwrap_or(Syntax::Truth(true)), node: None })
    }

    pub(super) fn read(node: &Node) -> Result<Self> {
        Ok(Self {
            syntax: parse::parse(node.text()?).map_err(|message| node.error(message))?.0,
            node: Some(node.clone()),
        })
    }

    /// Reads a number, or an arithmetic expression in quotes.
    pub(super) fn read_amount(node: &Node) -> Result<Self> {
        match node.text() {
            Ok(_) => Self::read(node),
            Err(_) => {
                Ok(Self { syntax: Syntax::Number(node.real(-1e9..=1e9)? as f32), node: Some(node.clone()) })
            }
        }
    }

    pub(super) fn bind_amount(&self, context: &BindContext) -> Result<Test> {
        number(&self.syntax, context).map_err(|error| blame(&self.node, error))
    }

    pub(super) fn text(&self) -> &str {
        self.node.iter().find_map(|node| node.text().ok()).unwrap_or_default()
    }

    pub(super) fn bind(&self, context: &BindContext) -> Result<Test> {
        truth(&self.syntax, context).map_err(|error| blame(&self.node, error))
    }
}

/// The numeric literals in a condition's text, or none if it does not parse.
pub(crate) fn numbers(text: &str) -> Vec<Literal> {
    parse::parse(text).map_or_else(|_| Vec::new(), |(_, numbers)| numbers)
}

impl Test {
    #[inline]
    pub fn holds(&self, view: &dyn View) -> bool {
        self.value(view) != 0.0
    }

    pub fn value(&self, view: &dyn View) -> f32 {
        let (operator, [left, right]) = match self {
            Self::Constant(number) => return *number,
            Self::Sense(sense) => return view.sense(*sense),
            Self::Within(sense, range) => return f32::from(range.contains(&view.sense(*sense))),
            Self::Can(actions) => return f32::from(!(view.legal() & *actions).is_empty()),
            Self::Binary(operator, sides) => (operator, &**sides),
        };
        let (left, right) = (left.value(view), || right.value(view));
        match operator {
            Operator::Or => f32::from(left != 0.0 || right() != 0.0),
            Operator::And => f32::from(left != 0.0 && right() != 0.0),
            Operator::Less => f32::from(left < right()),
            Operator::AtMost => f32::from(left <= right()),
            Operator::Greater => f32::from(left > right()),
            Operator::AtLeast => f32::from(left >= right()),
            Operator::Equal => f32::from(left == right()),
            Operator::Unequal => f32::from(left != right()),
            Operator::Plus => left + right(),
            Operator::Minus => left - right(),
            Operator::Times => left * right(),
            Operator::Over => {
                Some(right()).filter(|&divisor| divisor != 0.0).map_or(0.0, |divisor| left / divisor)
            }
        }
    }
}

fn binary(operator: Operator, left: Test, right: Test) -> Test {
    Test::Binary(operator, [left, right].into())
}

/// Binds an expression that must be true or false.
fn truth(syntax: &Syntax, context: &BindContext) -> Result<Test> {
    use Operator::{And, Equal, Minus, Or, Over, Plus, Times, Unequal};
    let not_a_condition =
        |what: &str| Err(InputError::new(format!("{what} is not true or false; compare it with something")));
    match syntax {
        Syntax::Truth(truth) => Ok(Test::Constant(f32::from(*truth))),
        Syntax::Within(sense, range) => Ok(Test::Within(*sense, range.clone())),
        Syntax::Can(name) => Ok(Test::Can(context.actions(name)?.into_iter().collect())),
        Syntax::Not(inner) => Ok(binary(Equal, truth(inner, context)?, Test::Constant(0.0))),
        Syntax::Name(name) => match context.sense(name)? {
            (sense, SenseKind::Flag) => Ok(Test::Sense(sense)),
            _ => not_a_condition(&format!("`{name}`")),
        },
        Syntax::Quoted(text) => not_a_condition(&format!("{text:?}")),
        Syntax::Number(_) | Syntax::Binary(Plus | Minus | Times | Over, _) => not_a_condition("a number"),
        Syntax::Binary(operator @ (And | Or), sides) => {
            Ok(binary(*operator, truth(&sides[0], context)?, truth(&sides[1], context)?))
        }
        Syntax::Binary(operator, sides) => {
            if let (Equal | Unequal, [Syntax::Name(sense), Syntax::Name(name) | Syntax::Quoted(name)]) =
                (operator, &**sides)
                && let (index, SenseKind::Category(names)) = context.sense(sense)?
            {
                let Some(place) = names.iter().position(|known| known == name) else {
                    context.lacks_value(sense, name, names, |error| error)?;
                    return Ok(Test::Constant(f32::from(*operator == Unequal)));
                };
                return Ok(binary(*operator, Test::Sense(index), Test::Constant(place as f32)));
            }
            context.doubts.borrow_mut().extend(share_for_percent(sides, context));
            Ok(binary(*operator, number(&sides[0], context)?, number(&sides[1], context)?))
        }
    }
}

/// Returns a warning if a percentage sense is compared with a number between 0 and 1, which was probably meant as a
/// fraction. This is not an error, because evolution can produce such a threshold, and its minds must still play.
fn share_for_percent(sides: &[Syntax; 2], context: &BindContext) -> Option<String> {
    let ([Syntax::Name(sense), Syntax::Number(share)] | [Syntax::Number(share), Syntax::Name(sense)]) = sides
    else {
        return None;
    };
    let is_percent = *context.sense(sense).ok()?.1 == SenseKind::Whole(0, 100);
    (is_percent && *share > 0.0 && *share < 1.0).then(|| {
        format!(
            "`{sense}` is a percent, from 0 to 100, and is compared with {share}; write {}",
            (100.0 * share).round()
        )
    })
}

/// Binds an expression that must be a number. True counts as 1 and false as 0.
fn number(syntax: &Syntax, context: &BindContext) -> Result<Test> {
    use Operator::{Minus, Over, Plus, Times};
    match syntax {
        Syntax::Number(number) => Ok(Test::Constant(*number)),
        Syntax::Quoted(text) => {
            Err(InputError::new(format!("{text:?} can only follow a category and `==` or `!=`")))
        }
        Syntax::Name(name) => match context.sense(name)? {
            (_, SenseKind::Category(names)) => {
                let example = names.last().map_or("", String::as_str);
                Err(InputError::new(format!("`{name}` is a category; test it as in `{name} == '{example}'`")))
            }
            (sense, _) => Ok(Test::Sense(sense)),
        },
        Syntax::Binary(operator @ (Plus | Minus | Times | Over), sides) => {
            Ok(binary(*operator, number(&sides[0], context)?, number(&sides[1], context)?))
        }
        _ => truth(syntax, context),
    }
}
