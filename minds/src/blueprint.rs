//! A mind before it meets a game.

use crate::AnyMind;
use crate::any_mind::Kind;
use hexgym_env::input::Result;
use hexgym_env::{Agent, Random, Spec};

/// A mind that knows senses and actions only by name.
pub trait Blueprint: Send + Sync {
    /// The mind for `agent`, or an error that names what the game lacks.
    fn bind(&self, spec: &Spec, agent: Agent) -> Result<AnyMind>;

    /// The names of the actions that it is built around.
    fn actions(&self) -> &[String] {
        &[]
    }

    /// The file that stores it, if it has a file form.
    fn file(&self) -> Option<MindFile> {
        None
    }
}

/// A stored mind.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MindFile {
    /// The text of a `mind.json`.
    Json(String),
    /// The text of a `mind.toml`.
    Toml(String),
}

impl MindFile {
    pub(crate) const NAMES: [&str; 2] = ["mind.json", "mind.toml"];

    /// What the file is called in a run's folder.
    #[must_use]
    pub fn name(&self) -> &'static str {
        Self::NAMES[usize::from(matches!(self, Self::Toml(_)))]
    }

    /// The file's text.
    #[must_use]
    pub fn text(&self) -> &str {
        let (Self::Json(text) | Self::Toml(text)) = self;
        text
    }
}

impl Blueprint for Random {
    fn bind(&self, _spec: &Spec, _agent: Agent) -> Result<AnyMind> {
        Ok(AnyMind(Kind::Random))
    }
}
