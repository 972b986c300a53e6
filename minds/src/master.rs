//! The built-in `master`, which is one of several league-trained networks, chosen by the game.

use crate::{AnyMind, Blueprint, Minds, Network};
use hexgym_env::input::{InputError, Result};
use hexgym_env::{Agent, Game, Spec};
use std::sync::{Arc, LazyLock};

/// A battle with more combatants than this gets the network of the large skirmish.
const MOST_IN_A_SMALL_BATTLE: usize = 12;

static DUEL: LazyLock<Network> = LazyLock::new(|| read(include_str!("../data/master/duel.json")));
static SMALL_BATTLE: LazyLock<Network> = LazyLock::new(|| read(include_str!("../data/master/3v3.json")));
static LARGE_BATTLE: LazyLock<Network> = LazyLock::new(|| read(include_str!("../data/master/10v10.json")));
static ARENA: LazyLock<Network> = LazyLock::new(|| read(include_str!("../data/master/arena.json")));

fn read(text: &str) -> Network {
    Network::from_text(text).expect("a built-in network is valid")
}

pub(crate) fn add(minds: &mut Minds) {
    let about = "league-trained networks for the soldier duel, the skirmishes and the arena";
    minds.add("master", about, |request| match request.game {
        Some(game) => Ok(Arc::new(network_for(game.spec())?.clone())),
        None => Ok(Arc::new(Undecided)),
    });
}

fn network_for(spec: &Spec) -> Result<&'static Network> {
    let combatants = spec.agents.iter().filter(|seat| seat.role == 0).count();
    Ok(match spec.briefing {
        _ if spec.bodies.is_empty() => return Err(InputError::new("`master` plays only duels and battles")),
        None => &DUEL,
        Some(_) if spec.name.starts_with("arena-") => &ARENA,
        Some(_) if combatants <= MOST_IN_A_SMALL_BATTLE => &SMALL_BATTLE,
        Some(_) => &LARGE_BATTLE,
    })
}

/// `master` where it is named before the game is known, as in another mind's file.
struct Undecided;

impl Blueprint for Undecided {
    fn bind(&self, spec: &Spec, agent: Agent) -> Result<AnyMind> {
        network_for(spec)?.bind(spec, agent)
    }

    fn missing(&self, spec: &Spec, agent: Agent) -> Vec<String> {
        network_for(spec).map_or(Vec::new(), |network| network.missing(spec, agent))
    }

    fn doubts(&self, spec: &Spec, agent: Agent) -> Vec<String> {
        network_for(spec).map_or(Vec::new(), |network| network.doubts(spec, agent))
    }
}
