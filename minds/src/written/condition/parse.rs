//! The syntax of conditions.

use std::ops::{Range, RangeInclusive};

/// The limits on how deep brackets and `not`s may nest, and on the number of tokens in a condition.
const MOST_DEPTH: usize = 32;
const MOST_TOKENS: usize = 1000;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Syntax {
    Number(f32),
    Truth(bool),
    /// The name of a sense, or of one of a categorical sense's values.
    Name(String),
    Quoted(String),
    /// A sense's index and a range of its values. It has no text form, so only minds that evolution builds have it.
    Within(usize, RangeInclusive<f32>),
    Can(String),
    Not(Box<Syntax>),
    Binary(Operator, Box<[Syntax; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Or,
    And,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
    Plus,
    Minus,
    Times,
    Over,
}

/// The binary operators by precedence, lowest first. `not` comes between `and` and the comparisons.
const LEVELS: [&[(&str, Operator)]; 5] = {
    use Operator::*;
    [
        &[("or", Or)],
        &[("and", And)],
        &[("<=", AtMost), (">=", AtLeast), ("==", Equal), ("!=", Unequal), ("<", Less), (">", Greater)],
        &[("+", Plus), ("-", Minus)],
        &[("*", Times), ("/", Over)],
    ]
};
const COMPARISONS: usize = 2;

/// A number in a condition's text.
#[derive(Clone)]
pub(crate) struct Literal {
    /// The number's byte range in the text, without any minus sign.
    pub place: Range<usize>,
    /// If the number is compared directly with a sense: that sense's name, and whether the number has a minus sign.
    pub threshold_of: Option<(String, bool)>,
}

pub(super) fn parse(text: &str) -> Result<(Syntax, Vec<Literal>), String> {
    let mut parser = Parser { rest: text, length: text.len(), depth: 0, tokens: 0, numbers: Vec::new() };
    let syntax = parser.level(0)?;
    if parser.rest.trim().is_empty() {
        Ok((syntax, parser.numbers))
    } else {
        Err(parser.expected("`and`, `or`, a comparison such as `==`, or the end"))
    }
}

struct Parser<'a> {
    rest: &'a str,
    length: usize,
    depth: usize,
    tokens: usize,
    numbers: Vec<Literal>,
}

/// Symbols that people bring from other languages, each with advice on what to write instead.
const HABITS: [(char, &str); 5] = [
    ('%', "; write a percent without its sign, as in `hp_percent < 30`"),
    ('=', "; write `==` to compare"),
    ('&', "; write `and`"),
    ('|', "; write `or`"),
    ('!', "; write `not`"),
];

fn in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '.'
}

impl<'a> Parser<'a> {
    fn expected(&self, wanted: &str) -> String {
        match self.rest.trim() {
            "" => format!("the condition ends where it needs {wanted}"),
            rest => {
                let advice =
                    HABITS.iter().find(|(sign, _)| rest.starts_with(*sign)).map_or("", |(_, advice)| advice);
                format!("expected {wanted} at `{}`{advice}", rest.chars().take(24).collect::<String>())
            }
        }
    }

    fn take(&mut self, token: &str) -> bool {
        let whole = |rest: &&str| !(token.ends_with(in_word) && rest.starts_with(in_word));
        self.rest.trim_start().strip_prefix(token).filter(whole).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    fn close(&mut self, token: &str) -> Result<(), String> {
        if self.take(token) { Ok(()) } else { Err(self.expected(&format!("a closing `{token}`"))) }
    }

    fn nested(&mut self, level: usize) -> Result<Syntax, String> {
        self.depth += 1;
        if self.depth > MOST_DEPTH {
            return Err(format!("the condition is nested more than {MOST_DEPTH} deep"));
        }
        let inner = self.level(level);
        self.depth -= 1;
        inner
    }

    fn level(&mut self, level: usize) -> Result<Syntax, String> {
        let Some(operators) = LEVELS.get(level) else { return self.atom() };
        if level == COMPARISONS && self.take("not") {
            return Ok(Syntax::Not(self.nested(level)?.into()));
        }
        let mut left = self.level(level + 1)?;
        while let Some(&(_, operator)) = operators.iter().find(|(token, _)| self.take(token)) {
            let sides = [left, self.level(level + 1)?];
            if level == COMPARISONS {
                self.note_threshold(&sides);
            }
            left = Syntax::Binary(operator, sides.into());
            if level == COMPARISONS
                && operators.iter().any(|(token, _)| self.rest.trim_start().starts_with(token))
            {
                return Err("comparisons do not chain; join two with `and`".to_owned());
            }
        }
        Ok(left)
    }

    /// If a comparison is between a sense and a number, marks the number as a threshold of that sense. The
    /// number is then always the last literal that was parsed.
    fn note_threshold(&mut self, sides: &[Syntax; 2]) {
        let ([Syntax::Name(sense), other] | [other, Syntax::Name(sense)]) = sides else { return };
        let negative = match other {
            Syntax::Number(_) => false,
            Syntax::Binary(Operator::Minus, terms)
                if matches!(**terms, [Syntax::Number(0.0), Syntax::Number(_)]) =>
            {
                true
            }
            _ => return,
        };
        if let Some(literal) = self.numbers.last_mut() {
            literal.threshold_of = Some((sense.clone(), negative));
        }
    }

    fn atom(&mut self) -> Result<Syntax, String> {
        self.tokens += 2;
        if self.tokens > MOST_TOKENS {
            return Err(format!("the condition has more than {MOST_TOKENS} words and signs"));
        } else if self.take("(") {
            let inner = self.nested(0)?;
            return self.close(")").map(|()| inner);
        } else if self.take("-") {
            return Ok(Syntax::Binary(
                Operator::Minus,
                [Syntax::Number(0.0), self.nested(LEVELS.len())?].into(),
            ));
        } else if let Some(quote) = ["'", "\""].into_iter().find(|quote| self.take(quote)) {
            let text = self.take_while(|c| !quote.contains(c));
            return self.close(quote).map(|()| Syntax::Quoted(text.to_owned()));
        }
        self.rest = self.rest.trim_start();
        let complaint = self.expected("a sense or a number");
        match self.take_while(in_word) {
            "" | "and" | "or" | "not" => Err(complaint),
            truth @ ("true" | "false") => Ok(Syntax::Truth(truth == "true")),
            "can" if self.take("(") => {
                let action = self.take_while(|c| c != ')').trim().trim_matches(['\'', '"']);
                self.close(")").map(|()| Syntax::Can(action.to_owned()))
            }
            word if word.starts_with(|c: char| c.is_ascii_digit() || c == '.') => {
                let end = self.length - self.rest.len();
                self.numbers.push(Literal { place: end - word.len()..end, threshold_of: None });
                word.parse().map(Syntax::Number).map_err(|_| format!("`{word}` is not a number"))
            }
            name => Ok(Syntax::Name(name.to_owned())),
        }
    }
}
