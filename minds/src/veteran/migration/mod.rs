//! Version 1 of `veteran`, kept only to open the Python pickles that were made against it.
//!
//! A pickle stores the caller's actions, and replays them to restore the game's state. That works only if every
//! other mind chooses as it did originally, so the tactics in this module must never change. Whatever they import
//! from the current version must be copied here before it is changed. A test pins their choices.

mod action_prices;
mod battle;

use super::Choice;
use super::duel::{InDuel, highest};
use hexgym_env::{Agent, AnyGame, Game, Spec, View};
use std::cell::RefCell;
use std::collections::BTreeMap;

/// Version 1's way of fighting, which has no memory.
trait Tactics {
    fn choose(&self, view: &dyn View) -> Choice;
}

/// In a duel, version 1 takes the legal skill that the lookahead values most, even if it gains nothing.
impl Tactics for InDuel {
    fn choose(&self, view: &dyn View) -> Choice {
        let position = self.position(self.look(view));
        let best = highest(self.skills(view.legal()), |skill| self.foresight.worth(position, skill));
        self.choice(best.expect("a duellist that is due has a legal action"))
    }
}

/// A game that is being replayed, and version 1's tactics for each agent that has needed them.
struct Replay {
    game: AnyGame,
    tactics: BTreeMap<Agent, Option<Box<dyn Tactics>>>,
}

thread_local! {
    static REPLAY: RefCell<Option<Replay>> = const { RefCell::new(None) };
}

/// Runs `replay`, during which every `veteran` that plays `game` on this thread chooses as version 1 did, even one
/// nested inside another mind. Their memories are left untouched.
pub fn with_version_1<T>(game: &AnyGame, replay: impl FnOnce() -> T) -> T {
    /// Restores the previous replay state even if `replay` unwinds, as it does when a mind fails.
    struct Restore(Option<Replay>);

    impl Drop for Restore {
        fn drop(&mut self) {
            REPLAY.set(self.0.take());
        }
    }

    let _restore = Restore(REPLAY.replace(Some(Replay { game: game.clone(), tactics: BTreeMap::new() })));
    replay()
}

pub(super) fn is_replaying() -> bool {
    REPLAY.with_borrow(Option::is_some)
}

/// The game and the agent that a `veteran` was bound to. Version 1 is bound from this on demand, so ordinary
/// binding does not pay for it.
pub(super) struct Binding {
    game: String,
    agent: Agent,
}

impl Binding {
    pub fn new(spec: &Spec, agent: Agent) -> Self {
        Self { game: spec.name.clone(), agent }
    }

    /// Version 1's choice, if this thread is replaying the game.
    #[inline]
    pub fn replayed_choice(&self, view: &dyn View) -> Option<Choice> {
        REPLAY.with_borrow_mut(|replay| {
            let Replay { game, tactics } = replay.as_mut()?;
            let spec = Some(game.spec()).filter(|spec| spec.name == self.game)?;
            let tactics = tactics.entry(self.agent).or_insert_with(|| bind(spec, self.agent));
            Some(tactics.as_ref()?.choose(view))
        })
    }
}

fn bind(spec: &Spec, agent: Agent) -> Option<Box<dyn Tactics>> {
    match battle::InBattle::new(spec, agent) {
        Some(tactics) => Some(Box::new(tactics)),
        None => Some(Box::new(InDuel::new(spec, agent, &Default::default())?)),
    }
}
