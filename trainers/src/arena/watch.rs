//! Plays a mind in an arena while its decisions are watched, one at a time.

use super::{Arena, Fixture};
use hexgym_env::gym::{Tally, play};
use hexgym_env::input::Result;
use hexgym_env::{Action, Agent, Game, Mind, Outcome, Rng, Seed, Status, View, WithGame};
use hexgym_minds::{AnyMind, Blueprint};
use std::cell::RefCell;

impl Arena<'_> {
    /// Plays `mind` through the episodes in order, and shows `watch` each of its decisions.
    pub fn watch(&self, mind: &dyn Blueprint, watch: &mut Watch) -> Result<Tally> {
        let (own, watch) = (self.task.bind_learners(mind)?, RefCell::new(watch));
        let play = |fixture| {
            self.task.check_going()?;
            Ok(self.task.game.specialise(WatchFixture { seed: self.seed, fixture, own: &own, watch: &watch }))
        };
        self.fixtures.iter().map(play).sum()
    }
}

/// Is shown an agent, what it saw and what it chose.
type Watch<'a> = dyn FnMut(Agent, &dyn View, Action) + 'a;

struct WatchFixture<'a, 'b> {
    seed: Seed,
    fixture: &'a Fixture,
    own: &'a [Option<AnyMind>],
    watch: &'a RefCell<&'a mut Watch<'b>>,
}

impl WithGame for WatchFixture<'_, '_> {
    type Output = Tally;

    fn with<G: Game + Clone>(self, game: &G) -> Tally {
        let Fixture { others, faction, episodes } = self.fixture;
        let watched = |(agent, mind): (Agent, _)| Watched {
            mind,
            agent,
            watch: others[agent].is_none().then_some(self.watch),
        };
        let mut minds: Vec<_> = self.fixture.lineup(self.own).enumerate().map(watched).collect();
        play(game, &mut minds, *faction, self.seed, episodes.clone())
    }
}

struct Watched<'a, 'b> {
    mind: AnyMind,
    agent: Agent,
    watch: Option<&'a RefCell<&'a mut Watch<'b>>>,
}

impl Mind for Watched<'_, '_> {
    #[inline]
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
        let action = self.mind.act(view, rng);
        if let Some(watch) = self.watch {
            watch.borrow_mut()(self.agent, view, action);
        }
        action
    }

    fn reset(&mut self) {
        self.mind.reset();
    }

    fn listens(&self) -> bool {
        self.mind.listens()
    }

    fn earn(&mut self, reward: f32) {
        self.mind.earn(reward);
    }

    fn finish(&mut self, status: Status, outcome: Outcome, view: Option<&dyn View>) {
        self.mind.finish(status, outcome, view);
    }
}
