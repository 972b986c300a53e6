//! Who plays each agent: the learner, a rival, or a fixed mind.

use super::from_working_directory;
use crate::Registry;
use hexgym_env::input::{Node, Result};
use hexgym_env::{AnyGame, Game, Random};
use hexgym_minds::Blueprint;
use hexgym_trainers::Player;

const MOST_OPPONENTS: usize = 256;

/// One choice of opponent, who plays every faction but the learner's.
#[derive(Clone)]
pub(crate) struct Opponent {
    /// As the file names it. A rival, and nobody at all, have no name.
    pub name: Option<String>,
    /// As a command line in the working directory would name it.
    pub argument: String,
    /// Whether it stays the same while the learner trains.
    pub fixed: bool,
    pub seating: Vec<Player>,
}

/// The learner's place in a game.
pub(super) struct Seats<'a> {
    pub game: &'a AnyGame,
    registry: &'a Registry,
    pub faction: usize,
    pub warnings: Vec<String>,
}

impl<'a> Seats<'a> {
    pub fn read(file: &Node, game: &'a AnyGame, registry: &'a Registry) -> Result<Self> {
        let spec = game.spec();
        let faction = file.read_or("seat", 0, |node| node.one_of("faction", &spec.factions))?;
        if spec.members(faction).all(|agent| spec.agents[agent].offered.is_empty()) {
            return Err(file
                .need("game")?
                .error("the learner's side has no actions, so there is nothing to learn"));
        }
        Ok(Self { game, registry, faction, warnings: Vec::new() })
    }

    /// Reads an `opponent` key: a mind, `"self"`, a list of those, or a rival's table.
    pub fn opponents(&mut self, key: Option<&Node>) -> Result<Vec<Opponent>> {
        let alone = self.game.spec().factions.len() == 1;
        let Some(key) = key else {
            let name = (!alone).then(|| "random".to_owned());
            return Ok(vec![Opponent {
                name,
                argument: "random".to_owned(),
                fixed: true,
                seating: self.against(&Random)?,
            }]);
        };
        if alone {
            return Err(key.error("this game has one side, so it takes no opponent"));
        }
        if key.is_table() {
            return Ok(vec![self.learning(None, &Player::Rival)]);
        }
        let count = key.one_or_many().len();
        if !(1..=MOST_OPPONENTS).contains(&count) {
            return Err(
                key.error(format!("the list has {count} opponents; it must have from 1 to {MOST_OPPONENTS}"))
            );
        }
        key.one_or_many().iter().map(|named| self.named(named).map_err(|error| named.blame(error))).collect()
    }

    fn named(&mut self, named: &Node) -> Result<Opponent> {
        let name = named.text()?;
        if name == "self" {
            return Ok(self.learning(Some(name), &Player::Learner));
        }
        let blueprint = self.registry.minds.load(name, named.folder(), Some(self.game))?;
        let seating = self.against(&*blueprint)?;
        let others = (0..self.game.spec().factions.len()).filter(|&faction| faction != self.faction);
        for warning in
            others.filter_map(|faction| crate::cli::unusable_actions(name, &*blueprint, self.game, faction))
        {
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
        Ok(Opponent {
            name: Some(name.to_owned()),
            argument: from_working_directory(named)?,
            fixed: true,
            seating,
        })
    }

    fn learning(&self, name: Option<&str>, others: &Player) -> Opponent {
        let player = |seat: &hexgym_env::Seat| {
            if seat.faction == self.faction { Player::Learner } else { others.clone() }
        };
        let seating = self.game.spec().agents.iter().map(player).collect();
        Opponent { name: name.map(str::to_owned), argument: "random".to_owned(), fixed: false, seating }
    }

    fn against(&self, opponent: &dyn Blueprint) -> Result<Vec<Player>> {
        let spec = self.game.spec();
        let mut seating = vec![Player::Learner; spec.agents.len()];
        for faction in (0..spec.factions.len()).filter(|&faction| faction != self.faction) {
            for (agent, mind) in
                spec.members(faction).zip(self.registry.minds.cast(opponent, self.game, faction)?)
            {
                seating[agent] = Player::Fixed(mind);
            }
        }
        Ok(seating)
    }
}

/// The value of an `opponent` key that names these.
pub(super) fn names(opponents: &[Opponent]) -> Option<toml::Value> {
    let mut names: Vec<String> = opponents.iter().filter_map(|opponent| opponent.name.clone()).collect();
    if names.len() > 1 { Some(names.into()) } else { names.pop().map(toml::Value::from) }
}
