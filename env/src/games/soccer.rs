//! The grid soccer of Littman, Markov games as a framework for multi-agent reinforcement learning (1994).
//!
//! Each side senses and moves as if it attacked toward column 4, so the second side sees the pitch rotated by 180°.

use crate::{Action, Agent, Chance, Game, Mask, Outcome, Role, Sense, SenseKind, Sink, Spec, Status, Turn};

const VERSION: u32 = 1;
const WIDTH: i8 = 5;
const HEIGHT: i8 = 4;
const START: [i8; 2] = [1, 2];
const GOAL_ROWS: [i8; 2] = [1, 2];
const MOVES: [(&str, [i8; 2]); 5] =
    [("forward", [1, 0]), ("back", [-1, 0]), ("left", [0, -1]), ("right", [0, 1]), ("stand", [0, 0])];
const LAST_STEP: u32 = 1000;

/// What ends an episode.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    FirstGoal,
    GoalOrDraw,
    Match,
}

pub(super) const FORMS: [(&str, &str, Form); 3] = [
    ("soccer", "Littman's grid soccer, to the first goal", Form::FirstGoal),
    (
        "soccer-draws",
        "soccer with a 10% chance of a draw at each step, as in Littman's tests",
        Form::GoalOrDraw,
    ),
    ("soccer-match", "soccer for 1,000 steps, with a fresh start after each goal", Form::Match),
];

pub(super) struct Soccer {
    spec: Spec,
    form: Form,
}

#[derive(Clone, Copy)]
pub(super) struct Pitch {
    /// Each player's cell, as that player sees the pitch.
    cells: [[i8; 2]; 2],
    holder: usize,
    /// Who scored in the last step.
    scorer: Option<usize>,
    /// The first side's goals less the second's.
    lead: i32,
    steps: u32,
    status: Status,
}

impl Soccer {
    pub fn new(name: &str, form: Form) -> Self {
        let (across, down) =
            (|| SenseKind::Whole(0, i32::from(WIDTH) - 1), || SenseKind::Whole(0, i32::from(HEIGHT) - 1));
        let senses = vec![
            Sense::new("x", across(), "its column, from its own goal"),
            Sense::new("y", down(), "its row, from its left"),
            Sense::new("foe.x", across(), "the foe's column, counted alike"),
            Sense::new("foe.y", down(), "the foe's row, counted alike"),
            Sense::new("ball", SenseKind::Flag, "it has the ball"),
        ];
        let mut role = Role::new("player", senses, MOVES.map(|(name, _)| name.to_owned()).to_vec());
        role.pause = role.action("stand");
        let spec = Spec::new(name, VERSION, &["first", "second"], role);
        Self { spec: Spec { discount: 0.9, last_tick: Some(LAST_STEP), ..spec }, form }
    }
}

/// A cell as the other player sees it.
fn turned([x, y]: [i8; 2]) -> [i8; 2] {
    [WIDTH - 1 - x, HEIGHT - 1 - y]
}

impl Pitch {
    fn kick_off<C: Chance + ?Sized>(&mut self, chance: &mut C) {
        let coin = chance.roll().coin();
        (self.cells, self.holder) = ([START; 2], chance.pick(coin, 2) as usize);
    }

    /// Moves one player, and returns the side that scores, if any. An own goal scores for the other side.
    fn play(&mut self, player: usize, action: Action) -> Option<usize> {
        let ([x, y], (_, [across, down])) = (self.cells[player], MOVES[action]);
        let to = [x + across, y + down];
        if !(0..WIDTH).contains(&to[0]) {
            return (self.holder == player && GOAL_ROWS.contains(&y))
                .then_some(player ^ usize::from(across < 0));
        } else if to == turned(self.cells[player ^ 1]) {
            self.holder = player ^ 1;
        } else if (0..HEIGHT).contains(&to[1]) {
            self.cells[player] = to;
        }
        None
    }
}

impl Game for Soccer {
    type State = Pitch;

    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn new_state(&self) -> Pitch {
        Pitch { cells: [START; 2], holder: 0, scorer: None, lead: 0, steps: 0, status: Status::Running }
    }

    fn reset<C: Chance + ?Sized>(&self, state: &mut Pitch, chance: &mut C) -> Turn {
        *state = self.new_state();
        state.kick_off(chance);
        Turn::new(0, Status::Running)
    }

    fn step<C: Chance + ?Sized, S: Sink + ?Sized>(
        &self,
        state: &mut Pitch,
        actions: &[Action],
        chance: &mut C,
        _sink: &mut S,
    ) -> Turn {
        let roll = chance.roll();
        let first = chance.pick(roll.coin(), 2) as usize;
        // The 10% chance of a drawn game is rolled before the moves, so it can end even a step that would have scored.
        let drawn = matches!(self.form, Form::GoalOrDraw) && chance.happens(roll.dice()[0], 1, 10);
        let mut movers = [first, first ^ 1].into_iter().filter(|_| !drawn);
        state.scorer = movers.find_map(|player| state.play(player, actions[player]));
        state.lead += state.scorer.map_or(0, |scorer| [1, -1][scorer]);
        state.steps += 1;
        if state.steps == LAST_STEP {
            state.status = Status::CutOff;
        }
        match (state.scorer, self.form) {
            (Some(_), Form::Match) => state.kick_off(chance),
            (Some(_), _) => state.status = Status::Ended,
            (None, _) if drawn => state.status = Status::Ended,
            (None, _) => {}
        }
        Turn::new(1, state.status)
    }

    fn due<'a>(&'a self, state: &'a Pitch) -> &'a [Agent] {
        if state.status == Status::Running { &[0, 1] } else { &[] }
    }

    fn legal(&self, _state: &Pitch, _agent: Agent) -> Mask {
        Mask::first(MOVES.len())
    }

    fn sense(&self, state: &Pitch, agent: Agent, sense: usize) -> f32 {
        let ([x, y], [foe_x, foe_y]) = (state.cells[agent], turned(state.cells[agent ^ 1]));
        [x, y, foe_x, foe_y, i8::from(state.holder == agent)][sense].into()
    }

    fn rewards<'a>(&'a self, state: &'a Pitch) -> &'a [f32] {
        match state.scorer {
            Some(0) => &[1.0, -1.0],
            Some(_) => &[-1.0, 1.0],
            None => &[],
        }
    }

    fn outcome(&self, state: &Pitch, faction: usize) -> Outcome {
        Outcome::of([state.lead, -state.lead][faction] as f32)
    }

    /// `Form::Match` has no key, because its result depends on the clock and keys leave the clock out.
    fn key(&self, state: &Pitch) -> Option<u128> {
        let [[x, y], [foe_x, foe_y]] = state.cells.map(|cell| cell.map(|along| along as u8));
        (self.form != Form::Match)
            .then(|| u64::from_le_bytes([x, y, foe_x, foe_y, state.holder as u8, 0, 0, 0]).into())
    }

    fn restore(&self, state: &mut Pitch, key: u128) {
        let [x, y, foe_x, foe_y, holder, ..] = key.to_le_bytes().map(|byte| byte as i8);
        *state = Pitch { cells: [[x, y], [foe_x, foe_y]], holder: holder as usize, ..self.new_state() };
    }

    fn draw(&self, state: &Pitch) -> String {
        let cells = [state.cells[0], turned(state.cells[1])];
        let symbol = |cell| match cells.iter().position(|&own| own == cell) {
            Some(player) => format!(" {}{}", player + 1, if state.holder == player { 'o' } else { ' ' }),
            None => " . ".to_owned(),
        };
        let row = |y| {
            let end = if GOAL_ROWS.contains(&y) { ':' } else { '|' };
            format!("{end}{}{end}\n", (0..WIDTH).map(|x| symbol([x, y])).collect::<String>())
        };
        (0..HEIGHT).map(row).collect()
    }
}
