//! Declaring a trainer's settings. One declaration gives a setting its field, its parser, its entry in a run's
//! `experiment.toml` and its lines in `hexgym describe`.

use crate::Task;
use hexgym_env::Game;
use hexgym_env::gym::Stakes;
use hexgym_env::input::{Node, Result};
use serde::Serialize;
use std::borrow::Cow;
use std::fmt::Display;
use std::ops::RangeInclusive;

/// The description of one key of a `[trainer]` table.
#[derive(Clone)]
pub struct Key {
    /// The key itself.
    pub name: &'static str,
    /// What the setting does.
    pub about: &'static str,
    /// The values that it accepts. This and `default` are empty for a trainer that a user added.
    pub values: Cow<'static, str>,
    /// The value that it has if it is left out.
    pub default: Cow<'static, str>,
}

/// Declares a struct of settings, with `read(table, ...)` to parse them and `keys()` to describe them.
///
/// A field's doc comment is its help, and the field takes one of these forms:
///
/// - `name: Type = default, in values;` accepts some [`Values`], such as a range.
/// - `name: Type = default, by reader => "words";` is parsed by a closure, whose values the words describe.
/// - `name: Type = value, as keys;` stands for keys that are declared and read elsewhere.
/// - `name: Type = value;` is not a key.
///
/// Fields are read and stored in order. A default or a reader may use the parameters and the earlier fields. Such a
/// default cannot be printed, so it needs words too: `= default => "words"`.
macro_rules! settings {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $group:ident($table:ident $(, $parameter:ident: $parameter_type:ty)*) {$(
            $(#[doc = $about:literal])*
            $(#[serde $serde:tt])?
            $name:ident: $type:ty = $default:expr $(=> $default_words:expr)?
            $(, $form:tt $values:expr $(=> $value_words:expr)?)?;
        )*}
    ) => {
        $(#[$attribute])*
        #[derive(serde::Serialize)]
        $visibility struct $group {
            $($(#[serde $serde])? pub $name: $type,)*
        }

        impl $group {
            pub fn read(
                $table: &hexgym_env::input::Node $(, $parameter: $parameter_type)*
            ) -> hexgym_env::input::Result<Self> {
                $(let $name: $type = settings!(@read $table, $name, $default $(, $form $values)?);)*
                Ok(Self { $($name),* })
            }

            pub fn keys() -> Vec<$crate::Key> {
                [$(settings!(
                    @keys $name: $type, concat!($($about),*), [$default $(=> $default_words)?]
                    $(, $form $values $(=> $value_words)?)?
                )),*].concat()
            }
        }
    };

    (@read $table:ident, $name:ident, $default:expr, in $values:expr) => {
        $table.read_or(stringify!($name), $default, |node| $crate::support::settings::Values::read(&$values, node))?
    };
    (@read $table:ident, $name:ident, $default:expr, by $reader:expr) => {
        $table.read_or(stringify!($name), $default, $reader)?
    };
    (@read $table:ident, $name:ident, $value:expr $(, as $keys:expr)?) => { $value };

    (@keys $name:ident: $type:ty, $about:expr, $default:tt, in $values:expr) => {
        settings!(@keys $name: $type, $about, $default, by () =>
            $crate::support::settings::Values::<$type>::describe(&$values))
    };
    (@keys $name:ident: $type:ty, $about:expr, $default:tt, by $reader:expr => $words:expr) => {
        vec![$crate::Key {
            name: stringify!($name),
            about: $about.trim(),
            values: $words.into(),
            default: settings!(@words $type, $default).into(),
        }]
    };
    (@keys $name:ident: $type:ty, $about:expr, $value:tt $(, as $keys:expr)?) => {
        Vec::<$crate::Key>::from_iter([].into_iter() $(.chain($keys))?)
    };

    (@words $type:ty, [$default:expr]) => { $crate::support::settings::spelled::<$type>(&$default) };
    (@words $type:ty, [$default:expr => $words:expr]) => { $words };
}
pub(crate) use settings;

/// The values that a setting accepts.
pub(crate) trait Values<T> {
    fn read(&self, node: &Node) -> Result<T>;
    fn describe(&self) -> String;
}

impl Values<f64> for RangeInclusive<f64> {
    fn read(&self, node: &Node) -> Result<f64> {
        node.real(self.clone())
    }

    fn describe(&self) -> String {
        format!("a number from {} to {}", self.start(), self.end())
    }
}

trait Whole: Copy + Display + TryFrom<i128> + TryInto<i128> {}
impl Whole for u32 {}
impl Whole for u64 {}
impl Whole for usize {}

impl<T: Whole> Values<T> for RangeInclusive<T> {
    fn read(&self, node: &Node) -> Result<T> {
        node.whole(self.clone())
    }

    fn describe(&self) -> String {
        format!("a whole number from {} to {}", self.start(), self.end())
    }
}

/// A choice among variants: the setting's name in error messages, and the variants, matched by their serialised names.
pub(crate) struct OneOf<T: 'static>(pub &'static str, pub &'static [T]);

impl<T: Copy + Serialize> Values<T> for OneOf<T> {
    fn read(&self, node: &Node) -> Result<T> {
        Ok(self.1[node.one_of(self.0, &self.1.iter().map(spelled).collect::<Vec<_>>())?])
    }

    fn describe(&self) -> String {
        format!("one of {}", self.1.iter().map(spelled).collect::<Vec<_>>().join(", "))
    }
}

/// A description of some values, and the function that parses them.
pub(crate) struct Parsed<T>(pub &'static str, pub fn(&Node) -> Result<T>);

impl<T> Values<T> for Parsed<T> {
    fn read(&self, node: &Node) -> Result<T> {
        self.1(node)
    }

    fn describe(&self) -> String {
        self.0.to_owned()
    }
}

pub(crate) const FLAG: Parsed<bool> = Parsed("true or false", Node::flag);
pub(crate) const WIDTHS: Parsed<Vec<usize>> = Parsed("a list of whole numbers from 1 to 4096", |node| {
    node.one_or_many().iter().map(|width| width.whole(1..=4096)).collect()
});

settings! {
    /// What an episode is worth if nobody wins it. `stall` is 0 when both sides of a duel learn, which keeps the duel
    /// zero-sum and its equilibrium the same as the solver's. A league has passive foes, so there a stall must cost.
    #[derive(Clone, Copy)]
    pub(crate) struct Endings(table, task: &Task) {
        /// what an episode that never ends is worth
        stall: f64 = if task.has_learning_opponent() && !task.is_battle() && task.league.is_none() { 0.0 } else { task.game.spec().stall }
            => "the game's own, or 0 if both sides learn outside a battle or a league", in -100.0..=100.0;
        /// what is added to the reward of an episode that the rules end in a draw
        tie: Option<f64> = None => "0", by |node| node.real(-100.0..=100.0).map(Some) => "a number from -100 to 100";
    }
}

impl Endings {
    /// What the game itself makes of such episodes.
    pub fn of_game(task: &Task) -> Self {
        Self { stall: task.game.spec().stall, tie: None }
    }

    pub fn stakes(self) -> Stakes {
        Stakes { stall: self.stall as f32, tie: self.tie.unwrap_or(0.0) as f32, margin: 0.0 }
    }
}

/// A value as an experiment file would give it, but without the quotes of a string.
pub(crate) fn spelled<T: Serialize>(value: &T) -> String {
    let value = toml::Value::try_from(value).expect("a setting is a plain value");
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Settings as an experiment file would give them.
pub(crate) fn to_table(settings: &impl Serialize) -> toml::Table {
    toml::Table::try_from(settings).expect("settings are a table of plain values")
}
