//! A game defined outside the crates, whose action values can be worked out by hand.

use hexgym_env::{
    Action, Agent, AnyGame, Chance, Game, Mask, Role, Seat, Sense, SenseKind, Sink, Spec, Status, Turn,
};

/// Agent 0 walks from place 0 to place 3, which pays 1. `walk` takes 1 tick and `crawl` 3, and
/// `jump` is never legal. With a `doomed` ally, that ally acts once, at the start, and dies.
pub struct Corridor {
    spec: Spec,
    /// The episode is cut off on reaching place 2 if it began at place 0. Half begin at place 2.
    cuts_off: bool,
}

#[derive(Clone, Default)]
pub struct Walk {
    place: u32,
    steps: u32,
    over: bool,
}

impl Corridor {
    pub fn game(cuts_off: bool, doomed: bool) -> AnyGame {
        let senses =
            vec![Sense::new("ally", SenseKind::Flag, ""), Sense::new("place", SenseKind::Whole(0, 3), "")];
        let role = Role::new("walker", senses, ["walk", "crawl", "jump"].map(String::from).to_vec());
        let mut spec = Spec::new("corridor", 1, &["walkers"], role);
        spec.agents.extend(doomed.then(|| Seat::new("doomed", 0, 0, Mask::first(2))));
        AnyGame::new(Self { spec, cuts_off })
    }
}

impl Game for Corridor {
    type State = Walk;

    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn new_state(&self) -> Walk {
        Walk::default()
    }

    fn reset<C: Chance + ?Sized>(&self, state: &mut Walk, chance: &mut C) -> Turn {
        let coin = chance.roll().coin();
        *state = Walk { place: if self.cuts_off { 2 * chance.pick(coin, 2) } else { 0 }, ..Walk::default() };
        Turn::new(0, Status::Running)
    }

    fn step<C: Chance + ?Sized, S: Sink + ?Sized>(
        &self,
        state: &mut Walk,
        actions: &[Action],
        _: &mut C,
        _: &mut S,
    ) -> Turn {
        (state.place, state.steps) = (state.place + 1, state.steps + 1);
        let status = match state.place {
            3 => Status::Ended,
            2 if self.cuts_off => Status::CutOff,
            _ => Status::Running,
        };
        state.over = status != Status::Running;
        Turn::new([1, 3][actions[0]], status)
    }

    fn due<'a>(&'a self, state: &'a Walk) -> &'a [Agent] {
        let due = if state.steps == 0 { self.spec.agents.len() } else { usize::from(!state.over) };
        &[0, 1][..due]
    }

    fn legal(&self, _state: &Walk, _agent: Agent) -> Mask {
        Mask::first(2)
    }

    fn sense(&self, state: &Walk, agent: Agent, sense: usize) -> f32 {
        [agent as f32, state.place as f32][sense]
    }

    fn rewards<'a>(&'a self, state: &'a Walk) -> &'a [f32] {
        if state.place == 3 { &[1.0] } else { &[] }
    }

    fn active(&self, state: &Walk, agent: Agent) -> bool {
        agent == 0 || state.steps == 0
    }
}
