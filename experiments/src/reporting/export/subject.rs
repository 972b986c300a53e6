//! The mind that is exported, and the game whose senses and actions the export follows.

use crate::base::{Error, Registry, Result, misfit};
use crate::running::experiment;
use hexgym_env::input::{Folder, Node, Source};
use hexgym_env::{Agent, AnyGame, Game};
use hexgym_minds::{Network, Side};
use serde_json::Value;
use std::path::Path;

pub(crate) struct Subject {
    pub(super) side: Side,
    pub(super) game: AnyGame,
    /// The first agent that it plays.
    pub(super) agent: Agent,
}

impl Subject {
    /// `game` defaults to the one that the mind was trained on, and `seat` to the faction that suits it.
    pub fn load(registry: &Registry, mind: &str, game: Option<&str>, seat: Option<&str>) -> Result<Self> {
        let game = game.map(|game| registry.games.load(game, &Folder::default())).transpose()?;
        let blueprint = registry.minds.load(mind, &Folder::default(), game.as_ref())?;
        let stored = blueprint.file().and_then(|file| serde_json::from_str::<Value>(file.text()).ok());
        let game = match (game, stored.as_ref().and_then(|stored| stored["game"].as_str())) {
            (Some(game), _) => game,
            (None, Some(name)) => trained_on(registry, mind, name)?,
            (None, None) => {
                return Err(Error::input(format!(
                    "{mind} is not one network or table, so it has no tensors and names no game; for --vectors, give one with --game"
                )));
            }
        };
        let side = (mind.to_owned(), blueprint.clone());
        let (spec, faction) = (game.spec(), misfit::seat(seat, &side, &game)?);
        misfit::check_seat(mind, &*blueprint, &game, faction)?;
        registry.minds.cast(&*blueprint, &game, faction).map_err(|error| error.about(mind))?;
        let role = blueprint.role(spec).unwrap_or(0);
        let decides =
            |&agent: &Agent| spec.agents[agent].role == role && !spec.agents[agent].offered.is_empty();
        let idle = || Error::input(format!("{mind} has no decision to make in {}", spec.name));
        let agent = spec.members(faction).find(decides).ok_or_else(idle)?;
        Ok(Self { side, game, agent })
    }

    /// The name of the faction that it plays.
    pub fn seat(&self) -> &str {
        let spec = self.game.spec();
        &spec.factions[spec.agents[self.agent].faction]
    }

    /// The mind as a network, and the text of its file.
    pub(super) fn network(&self) -> Result<(Network, String)> {
        let (name, text) =
            (&self.side.0, self.side.1.file().map(|file| file.text().to_owned()).unwrap_or_default());
        let is_network = serde_json::from_str::<Value>(&text).is_ok_and(|stored| stored["kind"] == "network");
        if !is_network {
            return Err(Error::input(format!("{name} is not one network, so it has no tensors")));
        }
        Ok((Network::from_text(&text)?, text))
    }
}

/// Loads the game called `name` that a mind was trained on. It prefers the stored experiment in a folder above the
/// mind, which has copies of the game's files, and falls back to loading the game by name.
fn trained_on(registry: &Registry, mind: &str, name: &str) -> Result<AnyGame> {
    let stored = |folder: &Path| {
        let file = Node::parse(Source::open(&folder.join("experiment.toml")).ok()?).ok()?;
        experiment::use_stored_inputs(&file).ok()?;
        Some(experiment::Games::read(&file, registry, &[]).ok()?.training)
    };
    let path = Path::new(mind).canonicalize().unwrap_or_default();
    // The deepest mind is a snapshot, such as `seed-0/snapshots/100/mind.json`, so five ancestors are enough.
    let found = path.ancestors().take(5).filter_map(stored).find(|game| game.spec().name == name);
    found.or_else(|| registry.games.load(name, &Folder::default()).ok()).ok_or_else(|| {
        Error::input(format!(
            "{mind} was trained on {name}, whose actions the outputs must follow; name its file with --game"
        ))
    })
}
