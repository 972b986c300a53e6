//! Replays: one episode's choices and events, with the seed and the game files needed to play it again.

mod keep;
mod narrate;
mod recorder;

pub(crate) use keep::{Keeper, Seating};
pub(crate) use narrate::{Told, narrate};
pub(crate) use recorder::Recorder;

use crate::base::{Error, Registry, Result, changes, store};
use hexgym_env::input::Folder;
use hexgym_env::{Action, Agent, AnyGame, Event, Game, Seed, Spec};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::Path;

const FORMAT: &str = "hexgym-replay";
const VERSION: u64 = 2;

#[derive(Serialize, Deserialize)]
pub(crate) struct Replay {
    format: String,
    version: u64,
    pub game: GameFiles,
    names: Names,
    /// The name of each faction's mind, for display only.
    pub minds: Vec<String>,
    seed: Seed,
    /// The distinct reasons that minds gave for their choices. Steps refer to them by index.
    pub reasons: Vec<String>,
    pub steps: Vec<Step>,
    pub end: End,
}

/// A game, with copies of its files.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct GameFiles {
    /// The game's name, as it was typed.
    name: String,
    version: u32,
    /// The changes to bodies, as `--set` takes them.
    changes: Vec<String>,
    files: BTreeMap<String, String>,
}

/// The names that the indices in the steps stand for.
#[derive(PartialEq, Serialize, Deserialize)]
struct Names {
    agents: Vec<String>,
    /// The senses of each role, keyed by the role's name, as `actions` is.
    senses: BTreeMap<String, Vec<String>>,
    actions: BTreeMap<String, Vec<String>>,
}

/// The choices made in one tick, and the events from then until the next choices, each with its tick.
#[derive(Serialize, Deserialize)]
pub(crate) struct Step {
    pub tick: u64,
    /// Each choice: the agent, its action, and an index into the replay's `reasons`.
    pub choices: Vec<(Agent, Action, usize)>,
    pub events: Vec<(u32, Event)>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct End {
    pub tick: u64,
    pub board: String,
    pub winners: Vec<String>,
    pub cut_off: bool,
}

impl End {
    pub fn in_words(&self) -> String {
        match &self.winners[..] {
            [] if self.cut_off => "cut off".to_owned(),
            [] => "nobody wins".to_owned(),
            winners => format!("won by {}", winners.join(" and ")),
        }
    }
}

impl Names {
    fn of(spec: &Spec) -> Self {
        let senses = |role: &hexgym_env::Role| role.senses.iter().map(|sense| sense.name.clone()).collect();
        Self {
            agents: spec.agents.iter().map(|seat| seat.name.clone()).collect(),
            senses: spec.roles.iter().map(|role| (role.name.clone(), senses(role))).collect(),
            actions: spec.roles.iter().map(|role| (role.name.clone(), role.actions.clone())).collect(),
        }
    }
}

impl GameFiles {
    /// Loads a game from `folder`, and keeps the files that it reads.
    pub fn load(
        registry: &Registry,
        name: &str,
        changes: &[String],
        folder: &Folder,
    ) -> Result<(Self, AnyGame)> {
        let file = changes::alone(changes, folder, &["body"])?;
        let game = changes::load_game(registry, name, folder, file.get("body"))?;
        let files = folder.files_read().into_iter().map(|(name, text)| (name, (*text).to_owned())).collect();
        let (version, changes) = (game.spec().version, changes.to_vec());
        Ok((Self { name: name.to_owned(), version, changes, files }, game))
    }
}

impl Replay {
    /// What every replay that hexgym writes starts with.
    pub const MARK: &str = "{\"format\":\"hexgym-replay\"";

    /// Reads a replay, loads its game from its own copies, and checks that it plays to its end.
    pub fn open(path: &Path, registry: &Registry) -> Result<(Self, AnyGame)> {
        let refuse = |cause: &dyn std::fmt::Display| Error::input(format!("{}: {cause}", path.display()));
        let mut json: Value = store::read_json(path, FORMAT, VERSION)?;
        let stored = json.as_object_mut().and_then(|keys| keys.shift_remove("checksum"));
        if stored != Some(checksum(json.clone()).into()) {
            return Err(refuse(&"it has been altered: its checksum does not match"));
        }
        let replay: Self = serde_json::from_value(json).map_err(|cause| refuse(&cause))?;
        let GameFiles { name, version, changes, files } = &replay.game;
        let folder = Folder::holding(files.clone());
        if replay.version == 1 {
            folder.read_as_version_1();
        }
        let (_, game) = GameFiles::load(registry, name, changes, &folder).map_err(|cause| refuse(&cause))?;
        if game.spec().version != *version {
            return Err(refuse(&format!(
                "it is of version {version} of {name}, and this hexgym has version {}",
                game.spec().version
            )));
        } else if !replay.plays_out(&game) {
            return Err(refuse(&format!(
                "it has been altered: its choices do not lead to its events in {name}"
            )));
        }
        Ok((replay, game))
    }

    fn plays_out(&self, game: &AnyGame) -> bool {
        let (spec, mut recorder) = (game.spec(), Recorder::again(game, self));
        self.names.agents == Names::of(spec).agents
            && self.names.actions == Names::of(spec).actions
            && self.minds.len() == spec.factions.len()
            && self.steps.iter().all(|step| recorder.repeat(self, step))
            && !recorder.running()
            && recorder.finish().end == self.end
    }

    pub fn text(&self) -> String {
        let text = serde_json::to_string(self).expect("plain data always encodes");
        format!("{},\"checksum\":\"{}\"}}\n", &text[..text.len() - 1], checksum(json!(self)))
    }
}

/// A fingerprint of the JSON with sorted keys and no spaces, so that reformatting the file does not change it.
fn checksum(mut json: Value) -> String {
    json.sort_all_objects();
    crate::base::identity::hex(json.to_string())
}
