//! What all mind files share: a kind and a format version.

use crate::MindFile;
use hexgym_env::input::{InputError, Node, Result, Source, unknown};
use hexgym_env::{Axis, Bins, Role, Spec};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

const FORMAT: &str = "hexgym-mind";
pub(crate) const VERSION: u32 = 1;

#[derive(Deserialize)]
struct Header {
    format: String,
    version: u32,
    kind: String,
}

/// Checks a mind file's format and version, and returns which of `kinds` it holds. Learned minds are JSON, and
/// written minds are TOML.
pub(crate) fn kind<'a>(source: &Source, kinds: &[&'a str]) -> Result<&'a str> {
    if !MindFile::is_json(source.text()) {
        let file = Node::parse(source.clone())?;
        file.read_or("version", VERSION, |node| node.whole(1..=VERSION))?;
        return Ok(kinds[file.need("kind")?.one_of("kind of mind", kinds)?]);
    }
    let header: Header = parse_json(source)?;
    let problem = if header.format != FORMAT {
        format!("its format is `{}`, not `{FORMAT}`", header.format)
    } else if !(1..=VERSION).contains(&header.version) {
        format!("its format version is {}, and this hexgym reads up to {VERSION}", header.version)
    } else {
        let known = kinds.iter().copied().find(|kind| *kind == header.kind);
        return known.ok_or_else(|| source.blame(unknown("kind of mind", &header.kind, kinds), None));
    };
    Err(source.blame(InputError::new(problem), None))
}

pub(crate) fn parse_json<T: DeserializeOwned>(source: &Source) -> Result<T> {
    serde_json::from_str(source.text()).map_err(|error| {
        source.blame(InputError::new(format!("not a whole mind file: {error}")), Some(error.line()))
    })
}

/// Serialises `value`. Unlike `json!`, this does not widen an `f32` to `f64`, which would print extra digits.
pub(crate) fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("numbers and names always have a JSON form")
}

/// The game and the role that a learned mind was trained for.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Origin {
    pub game: String,
    pub game_version: u32,
    pub role: String,
}

impl Origin {
    pub fn new(spec: &Spec, role: &Role) -> Self {
        Self { game: spec.name.clone(), game_version: spec.version, role: role.name.clone() }
    }

    /// The first two lines of a JSON file.
    pub fn heading(&self, kind: &str) -> String {
        format!(
            "{{\"format\": \"{FORMAT}\", \"version\": {VERSION}, \"kind\": \"{kind}\",\n\
             \"game\": {}, \"game_version\": {}, \"role\": {},\n",
            json!(self.game),
            self.game_version,
            json!(self.role),
        )
    }

    pub fn role_in(&self, spec: &Spec) -> usize {
        spec.roles.iter().position(|role| role.name == self.role).unwrap_or(0)
    }

    /// Whether `game_version` can be compared with the version in `spec`. All duels share one version number,
    /// and so do all battles.
    pub fn has_rules_of(&self, spec: &Spec) -> bool {
        let is_duel = |name: &str| name.starts_with("duel:");
        self.game == spec.name || (!spec.bodies.is_empty() && is_duel(&self.game) == is_duel(&spec.name))
    }

    /// Checks that a learned mind can play `role`. Fails if it was trained on a later version of the rules, if
    /// `role` lacks any of `senses`, or if `role` has none of `actions`.
    pub fn check_names<'a>(
        &self,
        spec: &Spec,
        role: &Role,
        senses: impl Iterator<Item = &'a String>,
        actions: &[String],
    ) -> Result<()> {
        if self.game_version > spec.version && self.has_rules_of(spec) {
            return Err(InputError::new(format!(
                "it was trained on version {} of {}, and this hexgym has the earlier version {}",
                self.game_version, self.game, spec.version
            )));
        }
        let senses = senses.filter(|name| role.sense(name).is_none()).map(|name| format!("sense `{name}`"));
        let none_shared = actions.iter().all(|name| role.action(name).is_none());
        let actions = actions.iter().filter(|_| none_shared);
        let missing: Vec<String> = senses.chain(actions.map(|name| format!("action `{name}`"))).collect();
        if missing.is_empty() {
            return Ok(());
        }
        let (trained_on, game, missing) = (&self.game, &spec.name, missing.join(", "));
        Err(InputError::new(format!("it was trained on {trained_on}, and {game} has no {missing}")))
    }

    /// Fails if a table's state includes the `body` sense, and the game has none of the bodies that it lists.
    pub fn check_bodies(&self, spec: &Spec, axes: &[Axis]) -> Result<()> {
        let Some(Axis { bins: Bins::Names(names), .. }) = axes.iter().find(|axis| axis.sense == "body")
        else {
            return Ok(());
        };
        if spec.bodies.is_empty() || spec.bodies.iter().any(|body| names.contains(&body.name)) {
            return Ok(());
        }
        let (trained_on, game, names) = (&self.game, &spec.name, names.join(", "));
        Err(InputError::new(format!(
            "it was trained on {trained_on}, and {game} has none of its bodies: {names}"
        )))
    }
}
