//! Finds minds by name or path, and binds them to a game's agents.

use crate::{AnyMind, Blueprint, MindFile, bind_all, file};
use hexgym_env::input::{Folder, InputError, Result, Source, unknown};
use hexgym_env::{AnyGame, Game, Spec};
use std::sync::Arc;

/// How deep minds may nest inside one another.
const MOST_DEPTH: usize = 8;

type Loader = dyn Fn(&Request) -> Result<Arc<dyn Blueprint>> + Send + Sync;
type FileReader = dyn Fn(&Source, &Minds) -> Result<Arc<dyn Blueprint>> + Send + Sync;

/// A faction's mind, and the name that it was loaded by.
pub type Side = (String, Arc<dyn Blueprint>);

/// What the loader of a named mind is given.
#[non_exhaustive]
pub struct Request<'a> {
    /// What the user typed after the colon.
    pub argument: &'a str,
    /// The folder that relative paths start from.
    pub folder: &'a Folder,
    /// The game that the mind is for, where that is known.
    pub game: Option<&'a AnyGame>,
    /// The registry, for a mind that is made of others.
    pub minds: &'a Minds,
}

/// Finds minds by name or path. The default holds the built-in names and kinds of file.
#[derive(Clone)]
pub struct Minds {
    named: Arc<Vec<Named>>,
    file_kinds: Arc<Vec<(String, Arc<FileReader>)>>,
    /// How many of `file_kinds` are built in. The built-in kinds come first.
    built_in_kinds: usize,
    /// How deeply the mind being read is nested inside other minds.
    depth: usize,
}

#[derive(Clone)]
struct Named {
    usage: String,
    about: String,
    load: Arc<Loader>,
}

impl Minds {
    /// A registry whose built-in minds and kinds of file are those that `fill` adds.
    pub(crate) fn with_built_in(fill: impl FnOnce(&mut Self)) -> Self {
        let mut minds =
            Self { named: Arc::default(), file_kinds: Arc::default(), built_in_kinds: 0, depth: 0 };
        fill(&mut minds);
        Self { built_in_kinds: minds.file_kinds.len(), ..minds }
    }

    /// Adds a named mind. `usage` is its name, or its name and a placeholder such as `prefer:A,B`.
    pub fn add(
        &mut self,
        usage: &str,
        about: &str,
        load: impl Fn(&Request) -> Result<Arc<dyn Blueprint>> + Send + Sync + 'static,
    ) {
        Arc::make_mut(&mut self.named).push(Named {
            usage: usage.to_owned(),
            about: about.to_owned(),
            load: Arc::new(load),
        });
    }

    /// Adds a reader for the mind files that have this `kind`.
    pub fn add_file_kind(
        &mut self,
        kind: &str,
        read: impl Fn(&Source, &Self) -> Result<Arc<dyn Blueprint>> + Send + Sync + 'static,
    ) {
        Arc::make_mut(&mut self.file_kinds).push((kind.to_owned(), Arc::new(read)));
    }

    /// Each named mind's usage and description.
    pub fn list(&self) -> impl Iterator<Item = (&str, &str)> {
        self.named.iter().map(|named| (named.usage.as_str(), named.about.as_str()))
    }

    /// The mind that `name` stands for: a built-in, a mind file, or a run's folder.
    pub fn load(&self, name: &str, folder: &Folder, game: Option<&AnyGame>) -> Result<Arc<dyn Blueprint>> {
        if let Some((named, argument)) = self.find(name) {
            return (named.load)(&Request { argument, folder, game, minds: self });
        }
        let mut in_run = MindFile::NAMES.iter().map(|file| format!("{name}/{file}"));
        if let Some(path) = in_run.find(|path| !name.is_empty() && folder.holds(path)) {
            self.read(&folder.read(&path)?)
        } else if folder.holds(&format!("{name}/seed-0")) {
            Err(InputError::new(format!(
                "{name} holds a whole experiment; name one run, such as {name}/seed-0"
            )))
        } else if !name.is_empty() && folder.path(name).is_dir() {
            Err(InputError::new(format!(
                "{name} is a folder with no mind.json or mind.toml; name a mind's file, or a run's folder such as out/seed-0"
            )))
        } else if name.ends_with("checkpoint.bin") {
            Err(InputError::new(format!(
                "{name} is a checkpoint and not a mind; name the folder that it is in"
            )))
        } else if folder.holds(name) || name.contains(['.', '/']) {
            self.read(&folder.read(name)?)
        } else {
            Err(unknown("mind", name, self.list().map(|(usage, _)| usage)))
        }
    }

    /// Reads a mind file.
    pub fn read(&self, source: &Source) -> Result<Arc<dyn Blueprint>> {
        let kinds: Vec<&str> = self.file_kinds.iter().map(|(kind, _)| kind.as_str()).collect();
        let kind = file::kind(source, &kinds)?;
        let (_, read) =
            self.file_kinds.iter().rfind(|(known, _)| known == kind).expect("the kind is one of these");
        read(source, self)
    }

    /// Looks up the named mind that `name` refers to, and returns it with the argument after the colon.
    fn find<'a>(&self, name: &'a str) -> Option<(&Named, &'a str)> {
        let (head, argument) = name.split_once(':').unwrap_or((name, ""));
        let usable = |named: &&Named| match named.usage.split_once(':') {
            Some((usage, _)) => usage == head.trim(),
            None => named.usage == name.trim(),
        };
        Some((self.named.iter().rfind(usable)?, argument))
    }

    /// The kinds of file that are not built in.
    pub(crate) fn added_kinds(&self) -> impl Iterator<Item = &str> {
        let (built_in, added) = self.file_kinds.split_at(self.built_in_kinds);
        added.iter().map(|(kind, _)| kind.as_str()).filter(|kind| built_in.iter().all(|(own, _)| own != kind))
    }

    /// Whether `name` is that of a built-in or added mind, and so not a path.
    #[doc(hidden)]
    #[must_use]
    pub fn has_name(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    /// The registry to use for a mind nested inside another. It counts the depth, so a file that names itself
    /// gives an error instead of recursing for ever.
    pub(crate) fn for_part(&self) -> Result<Self> {
        if self.depth == MOST_DEPTH {
            return Err(InputError::new(format!(
                "minds nest at most {MOST_DEPTH} deep; does a file name itself?"
            )));
        }
        let mut minds = Self { depth: self.depth + 1, ..self.clone() };
        minds.add_file_kind("faction", |_, _| {
            Err(InputError::new("a faction's file cannot be part of another"))
        });
        Ok(minds)
    }

    /// Binds one mind for each agent of `faction`, in the agents' order. An agent whose role `blueprint` does not play
    /// gets that role's default mind.
    pub fn cast(&self, blueprint: &dyn Blueprint, game: &AnyGame, faction: usize) -> Result<Vec<AnyMind>> {
        let (spec, plays) = (game.spec(), blueprint.role(game.spec()));
        if let Some(role) =
            plays.filter(|&role| spec.members(faction).all(|agent| spec.agents[agent].role != role))
        {
            return Err(InputError::new(format!(
                "it plays a {}, and `{}` has none",
                spec.roles[role].name, spec.factions[faction]
            )));
        }
        let mut casts = Vec::new();
        for (index, role) in spec.roles.iter().enumerate() {
            let default = plays
                .is_some_and(|plays| plays != index)
                .then(|| self.load(&role.default_mind, &Folder::default(), Some(game)));
            let agents = spec.members(faction).filter(|&agent| spec.agents[agent].role == index);
            casts.push(
                bind_all(default.transpose()?.as_deref().unwrap_or(blueprint), spec, agents)?.into_iter(),
            );
        }
        Ok(spec.members(faction).filter_map(|agent| casts[spec.agents[agent].role].next()).collect())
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

    /// Binds one mind for each agent of `game`, given one side for each faction.
    pub fn lineup(&self, game: &AnyGame, sides: &[Side]) -> Result<Vec<AnyMind>> {
        let mut teams = Vec::new();
        for (faction, (name, blueprint)) in sides.iter().enumerate() {
            teams
                .push(self.cast(&**blueprint, game, faction).map_err(|error| error.about(name))?.into_iter());
        }
        Ok(game.spec().agents.iter().filter_map(|seat| teams.get_mut(seat.faction)?.next()).collect())
    }
}

/// Loads and binds a mind for each agent of `game`, given the name or path of one mind for each faction.
pub fn lineup(game: &AnyGame, names: &[&str]) -> Result<Vec<AnyMind>> {
    let minds = Minds::default();
    minds.lineup(game, &minds.load_sides(game, names, &Folder::default())?)
}
