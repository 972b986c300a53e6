//! What an `AnyGame` does differently for a duel or a battle.

use super::scene::{Scene, Standing};
use super::{Battle, Duel};
use crate::chance::AnyChance;
use crate::gym::Episode;
use crate::input::{InputError, Result};
use crate::{AnyGame, AnyState, WithGame};

impl AnyGame {
    /// Runs `work` on the concrete game if it is a duel or a battle, where virtual calls would cost noticeable time.
    /// Any other game stays behind `self`, so that `work` is compiled for fewer types and builds stay short.
    pub fn specialise<W: WithGame>(&self, work: W) -> W::Output {
        match (self.downcast::<Duel>(), self.downcast::<Battle>()) {
            (Some(duel), _) => work.with(duel),
            (_, Some(battle)) => work.with(battle),
            _ => work.with(self),
        }
    }
}

impl Scene {
    /// The scene of `state`. It is empty unless the game is a duel or a battle.
    #[must_use]
    pub fn of(game: &AnyGame, state: &AnyState) -> Self {
        let duel = game.downcast::<Duel>().map(|duel| duel.scene(state.get()));
        duel.or_else(|| Some(game.downcast::<Battle>()?.scene(state.get()))).unwrap_or_default()
    }
}

impl Episode<AnyState> {
    /// Sets the board of a battle that has been started. `standings` has an entry for each combatant, which is `None` if
    /// it is dead. All the living become due, and the episode ends or goes on as the position decides.
    pub fn arrange(&mut self, game: &AnyGame, standings: &[Option<Standing>]) -> Result<()> {
        let battle =
            game.downcast::<Battle>().ok_or_else(|| InputError::new("this game has no board to set"))?;
        let state = self.position.state.get_mut();
        self.position.status =
            battle.rules(state).arrange(state, standings, &mut AnyChance::new(&mut self.chance))?;
        self.position.clock = state.now.into();
        Ok(())
    }
}
