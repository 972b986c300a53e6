//! Finds minds by name or path, and seats them in a game.

use crate::prefer::Preferences;
use crate::table::Table;
use crate::{AnyMind, Blueprint, MindFile, file};
use hexgym_env::input::{Folder, InputError, Result, Source, unknown};
use hexgym_env::{AnyGame, Game, Random, Spec};
use std::sync::Arc;

type Loader = dyn Fn(&Request) -> Result<Arc<dyn Blueprint>> + Send + Sync;
type FileReader = dyn Fn(&Source, &Minds) -> Result<Arc<dyn Blueprint>> + Send + Sync;

/// A faction's mind, and the name that it was loaded by.
pub type Side = (String, Arc<dyn Blueprint>);

/// What the loader of a named mind is given.
#[non_exhaustive]
pub struct Request<'a> {
    /// What the user typed after the colon.
    pub argument: &'a str,
    /// Where paths start from.
    pub folder: &'a Folder,
    /// The game that the mind is for, where that is known.
    pub game: Option<&'a AnyGame>,
}

/// Finds minds by name or path. The default holds the built-in names and kinds of file.
#[derive(Clone)]
pub struct Minds {
    named: Vec<Named>,
    file_kinds: Vec<(String, Arc<FileReader>)>,
}

#[derive(Clone)]
struct Named {
    usage: String,
    about: String,
    load: Arc<Loader>,
}

impl Default for Minds {
    fn default() -> Self {
        let mut minds = Self { named: Vec::new(), file_kinds: Vec::new() };
        minds.add("random", "uniform over the legal actions", |_| Ok(Arc::new(Random)));
        minds.add("prefer:A,B", "the first legal action of those named, or else a random one", |request| {
            Ok(Arc::new(Preferences::parse(request.argument)?))
        });
        minds.add_file_kind("table", |source, _| Ok(Arc::new(Table::read(source)?)));
        minds
    }
}

impl Minds {
    /// Adds a named mind. `usage` is its name, or its name and a placeholder such as `prefer:A,B`.
    pub fn add(
        &mut self,
        usage: &str,
        about: &str,
        load: impl Fn(&Request) -> Result<Arc<dyn Blueprint>> + Send + Sync + 'static,
    ) {
        self.named.push(Named { usage: usage.to_owned(), about: about.to_owned(), load: Arc::new(load) });
    }

    /// Adds a reader for mind files whose `kind` is this.
    pub fn add_file_kind(
        &mut self,
        kind: &str,
        read: impl Fn(&Source, &Self) -> Result<Arc<dyn Blueprint>> + Send + Sync + 'static,
    ) {
        self.file_kinds.push((kind.to_owned(), Arc::new(read)));
    }

    /// Each named mind's usage and description.
    pub fn list(&self) -> impl Iterator<Item = (&str, &str)> {
        self.named.iter().map(|named| (named.usage.as_str(), named.about.as_str()))
    }

    /// The mind that `name` stands for: a built-in, a mind file, or a run's folder.
    pub fn load(&self, name: &str, folder: &Folder, game: Option<&AnyGame>) -> Result<Arc<dyn Blueprint>> {
        let (head, argument) = name.split_once(':').unwrap_or((name, ""));
        let usable = |named: &&Named| match named.usage.split_once(':') {
            Some((usage, _)) => usage == head.trim(),
            None => named.usage == name.trim(),
        };
        if let Some(named) = self.named.iter().rfind(usable) {
            return (named.load)(&Request { argument, folder, game });
        }
        let mut in_run = MindFile::NAMES.iter().map(|file| format!("{name}/{file}"));
        if let Some(path) = in_run.find(|path| !name.is_empty() && folder.holds(path)) {
            self.read(&folder.read(&path)?)
        } else if folder.holds(&format!("{name}/seed-0")) {
            Err(InputError::new(format!(
                "{name} holds a whole experiment; name one run, such as {name}/seed-0"
            )))
        } else if folder.holds(name) || name.contains(['.', '/']) {
            self.read(&folder.read(name)?)
        } else {
            Err(unknown("mind", name, self.list().map(|(usage, _)| usage)))
        }
    }

    /// Reads a mind file.
    pub fn read(&self, source: &Source) -> Result<Arc<dyn Blueprint>> {
        let kind = file::kind(source)?;
        match self.file_kinds.iter().rfind(|(known, _)| *known == kind) {
            Some((_, read)) => read(source, self),
            None => Err(source
                .blame(unknown("kind of mind", &kind, self.file_kinds.iter().map(|(kind, _)| kind)), None)),
        }
    }

    /// One mind for each agent of `faction`, in the agents' order.
    pub fn cast(&self, blueprint: &dyn Blueprint, game: &AnyGame, faction: usize) -> Result<Vec<AnyMind>> {
        game.spec().members(faction).map(|agent| blueprint.bind(game.spec(), agent)).collect()
    }

    /// Loads one mind for each of `game`'s factions, in order.
    pub fn load_sides(
        &self,
        game: &AnyGame,
        names: &[impl AsRef<str>],
        folder: &Folder,
    ) -> Result<Vec<Side>> {
        let Spec { name, factions, .. } = game.spec();
        if names.len() != factions.len() {
            let (wanted, given) = (factions.len(), names.len());
            let message =
                format!("{name} takes {wanted} minds, one for each of {}, not {given}", factions.join(", "));
            return Err(InputError::new(message));
        }
        let load = |name: &str| Ok((name.to_owned(), self.load(name, folder, Some(game))?));
        names.iter().map(|name| load(name.as_ref())).collect()
    }

    /// One mind for each agent, from one side for each faction.
    pub fn lineup(&self, game: &AnyGame, sides: &[Side]) -> Result<Vec<AnyMind>> {
        let mut teams = Vec::new();
        for (faction, (name, blueprint)) in sides.iter().enumerate() {
            teams
                .push(self.cast(&**blueprint, game, faction).map_err(|error| error.about(name))?.into_iter());
        }
        Ok(game.spec().agents.iter().filter_map(|seat| teams.get_mut(seat.faction)?.next()).collect())
    }
}

/// One built-in or stored mind for each agent of `game`, from one name for each faction.
pub fn lineup(game: &AnyGame, names: &[&str]) -> Result<Vec<AnyMind>> {
    let minds = Minds::default();
    minds.lineup(game, &minds.load_sides(game, names, &Folder::default())?)
}
