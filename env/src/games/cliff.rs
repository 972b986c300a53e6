//! Cliff walking: example 6.6 of Sutton and Barto, Reinforcement Learning (2018).

use crate::{Action, Agent, Chance, Game, Mask, Outcome, Role, Sense, SenseKind, Sink, Spec, Status, Turn};

const VERSION: u32 = 1;
const WIDTH: i32 = 12;
const HEIGHT: i32 = 4;
const START: [i32; 2] = [0, HEIGHT - 1];
const GOAL: [i32; 2] = [WIDTH - 1, HEIGHT - 1];
const MOVES: [(&str, [i32; 2]); 4] =
    [("up", [0, -1]), ("right", [1, 0]), ("down", [0, 1]), ("left", [-1, 0])];
/// The step at which an episode is cut off. The book has no limit, but a fixed policy can walk into a wall for ever.
const LAST_STEP: u32 = 1000;

pub(super) struct Cliff(Spec);

#[derive(Clone, Copy)]
pub(super) struct Walker {
    at: [i32; 2],
    steps: u32,
    reward: Option<f32>,
}

impl Cliff {
    pub fn new() -> Self {
        let senses = vec![
            Sense::new("x", SenseKind::Whole(0, WIDTH - 1), "its column, from the left"),
            Sense::new("y", SenseKind::Whole(0, HEIGHT - 1), "its row, from the top"),
        ];
        let role = Role::new("walker", senses, MOVES.map(|(name, _)| name.to_owned()).to_vec());
        Self(Spec { last_tick: Some(LAST_STEP), ..Spec::new("cliff", VERSION, &["walker"], role) })
    }
}

fn is_cliff([x, y]: [i32; 2]) -> bool {
    y == HEIGHT - 1 && (1..WIDTH - 1).contains(&x)
}

impl Walker {
    fn status(&self) -> Status {
        match self.steps {
            _ if self.at == GOAL => Status::Ended,
            LAST_STEP => Status::CutOff,
            _ => Status::Running,
        }
    }
}

impl Game for Cliff {
    type State = Walker;

    fn spec(&self) -> &Spec {
        &self.0
    }

    fn new_state(&self) -> Walker {
        Walker { at: START, steps: 0, reward: None }
    }

    fn reset<C: Chance + ?Sized>(&self, state: &mut Walker, _chance: &mut C) -> Turn {
        *state = self.new_state();
        Turn::new(0, Status::Running)
    }

    fn step<C: Chance + ?Sized, S: Sink + ?Sized>(
        &self,
        state: &mut Walker,
        actions: &[Action],
        _chance: &mut C,
        _sink: &mut S,
    ) -> Turn {
        let ([x, y], (_, [across, down])) = (state.at, MOVES[actions[0]]);
        let to = [(x + across).clamp(0, WIDTH - 1), (y + down).clamp(0, HEIGHT - 1)];
        let (at, reward) = if is_cliff(to) { (START, -100.0) } else { (to, -1.0) };
        *state = Walker { at, steps: state.steps + 1, reward: Some(reward) };
        Turn::new(1, state.status())
    }

    fn due<'a>(&'a self, state: &'a Walker) -> &'a [Agent] {
        if state.status() == Status::Running { &[0] } else { &[] }
    }

    fn legal(&self, _state: &Walker, _agent: Agent) -> Mask {
        Mask::first(MOVES.len())
    }

    fn sense(&self, state: &Walker, _agent: Agent, sense: usize) -> f32 {
        state.at[sense] as f32
    }

    fn rewards<'a>(&'a self, state: &'a Walker) -> &'a [f32] {
        state.reward.as_slice()
    }

    fn outcome(&self, state: &Walker, _faction: usize) -> Outcome {
        if state.at == GOAL { Outcome::Win } else { Outcome::Draw }
    }

    fn key(&self, state: &Walker) -> Option<u128> {
        Some((state.at[1] * WIDTH + state.at[0]) as u128)
    }

    fn restore(&self, state: &mut Walker, key: u128) {
        *state = Walker { at: [key as i32 % WIDTH, key as i32 / WIDTH], ..self.new_state() };
    }

    fn draw(&self, state: &Walker) -> String {
        let symbol = |cell: [i32; 2]| match cell {
            _ if cell == state.at => " @",
            GOAL => " G",
            _ if is_cliff(cell) => " _",
            _ => " .",
        };
        (0..HEIGHT).map(|y| (0..WIDTH).map(|x| symbol([x, y])).collect::<String>() + "\n").collect()
    }
}
