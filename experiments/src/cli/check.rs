//! `hexgym check`.

use super::{Context, warn};
use crate::base::{Error, FileKind, Result, misfit};
use crate::comparing::{Study, Sweep};
use crate::running::{Checkpoint, Experiment};
use crate::watching::Replay;
use hexgym_env::combat::Body;
use hexgym_env::input::{self, Folder, InputError, Node, Source};
use hexgym_env::{Game, games};
use hexgym_minds::{Hints, MindFile};
use std::collections::BTreeSet;
use std::path::PathBuf;

/// Check an experiment, a sweep, a study, a game, a body, a mind, hints, a replay or a checkpoint without running anything
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hexgym check experiment.toml\n  hexgym check out/seed-0/mind.json")]
pub(super) struct Check {
    /// The file, or a folder that `train` or `reproduce` wrote; its keys tell what it is
    file: PathBuf,
    /// For a mind or hints, the game to check its senses and actions against
    #[arg(long)]
    game: Option<String>,
}

impl Check {
    pub fn run(&self, context: &Context) -> Result<()> {
        let (kind, summary) = self.examine(context)?;
        let file = self.file.display().to_string();
        let json = serde_json::json!({"file": file, "kind": kind, "summary": summary});
        context.print(&json, &format!("{file}: a valid {kind}: {summary}"))
    }

    fn examine(&self, context: &Context) -> Result<(&str, String)> {
        if self.file.extension().is_some_and(|extension| extension == "bin") {
            let checkpoint = Checkpoint::read(&self.file);
            let checkpoint =
                checkpoint.map_err(|cause| Error::input(format!("{}: {cause}", self.file.display())))?;
            return Ok(("checkpoint", format!("after {} episodes", checkpoint.episodes)));
        }
        let in_folder =
            ["experiment.toml", "study.toml", "mind.json", "mind.toml"].map(|name| self.file.join(name));
        let path = in_folder.iter().find(|path| path.is_file()).unwrap_or(&self.file);
        let source = Source::open(path)?;
        if source.text().trim_start().starts_with('{') {
            if source.text().chars().take(100).collect::<String>().contains("hexgym-replay") {
                let (replay, game) = Replay::open(&self.file, context.registry)?;
                return Ok((
                    "replay",
                    format!("{}, {} at tick {}", game.spec().name, replay.end.in_words(), replay.end.tick),
                ));
            }
            return self.examine_mind(context, &source, false);
        }
        let file = Node::parse(source.clone())?;
        let unknown = "this has none of the keys that tell what a file is: `game`, `map`, `kind` or `hp`";
        match FileKind::of(&file).ok_or_else(|| file.error(unknown))? {
            FileKind::Study => Ok(("study", Study::read(&context.session(None), source, None)?.size())),
            FileKind::Sweep => {
                Ok(("sweep", Sweep::read(&context.session(None), file, &[], None)?.manifest.size()))
            }
            FileKind::Experiment => {
                let experiment = Experiment::read(&file, context.registry)?;
                experiment.warnings.iter().for_each(|warning| warn(warning));
                Ok(("experiment", experiment.title))
            }
            kind @ (FileKind::MatrixGame | FileKind::Soccer | FileKind::Scenario) => {
                let game = games::read(&file)?;
                file.folder().warnings().iter().for_each(|warning| warn(warning));
                Ok((
                    match kind {
                        FileKind::MatrixGame => "matrix game",
                        FileKind::Soccer => "soccer game",
                        _ => "scenario",
                    },
                    format!("{}, with {} agents", game.spec().name, game.spec().agents.len()),
                ))
            }
            FileKind::Hints => {
                let name = self.game.as_deref().unwrap_or("skirmish-10v10");
                let hints =
                    Hints::read(&file, context.registry.games.load(name, &Folder::default())?.spec(), 0)?;
                hints.left_out.iter().for_each(|cause| warn(&format!("left out in {name}: {cause}")));
                Ok(("file of hints", format!("for {name}, on {}", hints.categories().join(", "))))
            }
            // A doubt is an error in a hand-written mind. In a mind that training saved it is only a warning, because
            // evolution can produce thresholds that no person would intend.
            FileKind::Mind => {
                self.examine_mind(context, &source, !MindFile::NAMES.iter().any(|name| path.ends_with(name)))
            }
            FileKind::Body => {
                let body = Body::read(&file)?;
                file.folder().warnings().iter().for_each(|warning| warn(warning));
                if let Some(objection) = games::Battle::objection_to(&body) {
                    warn(&format!("this body can fight in duels, but in no scenario: {objection}"));
                }
                Ok(("body", format!("{}, with {} actions", body.name, body.skills.len())))
            }
        }
    }

    /// Checks a mind against `--game`, or else looks for a built-in game that it fits. If it fits none, the error says
    /// why it does not fit the game it was trained on or, if that is unknown, a sample battle and a sample duel.
    fn examine_mind(&self, context: &Context, source: &Source, is_written: bool) -> Result<(&str, String)> {
        let (registry, folder) = (context.registry, Folder::default());
        let mind = registry.minds.read(source)?;
        // Tries the mind in a game. Returns what the game lacks for it, and any other doubts about it there.
        let try_in = |name: &str| -> input::Result<_> {
            let game = registry.games.load(name, &folder)?;
            let faction = misfit::home(&*mind, &game);
            registry.minds.cast(&*mind, &game, faction)?;
            Ok((misfit::missing("it", &*mind, &game, faction), misfit::doubts(&*mind, &game, faction)))
        };
        let verdict = |name: &str, (missing, doubts): (Option<String>, BTreeSet<String>)| match doubts.first()
        {
            Some(doubt) if is_written => Err(source.blame(InputError::new(doubt), None).into()),
            _ => {
                doubts.iter().for_each(|doubt| warn(&format!("in {name}, {doubt}")));
                Ok(("mind", missing.unwrap_or_else(|| format!("it plays {name}"))))
            }
        };
        let fits = |name: &str| match try_in(name)? {
            (Some(missing), _) => Err(InputError::new(missing)),
            fit => Ok(fit),
        };
        if let Some(game) = &self.game {
            return verdict(game, try_in(game)?);
        }
        let stored = serde_json::from_str::<Origin>(source.text()).ok().map(|origin| origin.game);
        let own = stored.as_deref().filter(|name| registry.games.load(name, &folder).is_ok());
        let usual = ["skirmish-10v10", "duel:soldier,duellist", "duel:brute,healer"];
        let mut names = own.into_iter().chain(usual).chain(registry.games.list().map(|(name, _)| name));
        if let Some((name, fit)) = names.find_map(|name| Some((name, fits(name).ok()?))) {
            return verdict(name, fit);
        } else if !mind.actions().is_empty() && own.is_none_or(|name| try_in(name).is_ok()) {
            return Ok(("mind", format!("it chooses among {}", mind.actions().join(", "))));
        }
        let tried = own.map_or(usual[..2].to_vec(), |name| vec![name]);
        let misfits: Vec<String> =
            tried.iter().filter_map(|name| Some(format!("In {name}: {}", fits(name).err()?))).collect();
        Err(Error::input(format!(
            "this mind fits no built-in game; if it is for one of yours, name that with --game\n{}",
            misfits.join("\n")
        )))
    }
}

/// The game that a learned mind's file says it was trained on.
#[derive(serde::Deserialize)]
struct Origin {
    game: String,
}
