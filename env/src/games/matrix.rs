//! Matrix games: both sides choose once, at the same time.

use crate::input::{Node, Result};
use crate::{Action, Agent, Chance, Game, Mask, Outcome, Role, Sense, SenseKind, Sink, Spec, Status, Turn};

const VERSION: u32 = 1;
const SIDES: [&str; 2] = ["first", "second"];
const MOST_PAYOFF: f64 = 1e6;

pub(super) struct Matrix {
    spec: Spec,
    /// Both sides' payoffs, by the first side's action and then the second's.
    payoffs: Vec<Vec<[f32; 2]>>,
}

impl Matrix {
    pub fn read(file: &Node) -> Result<Self> {
        file.only(&["name", "actions", "second_actions", "payoffs", "second_payoffs"])?;
        let first = file.need("actions")?;
        let mut names = Vec::new();
        let rows = read_actions(first, &mut names)?;
        let columns = read_actions(file.get("second_actions").unwrap_or(first), &mut names)?;

        let mut payoffs = vec![vec![[0.0; 2]; names.len()]; names.len()];
        let own = file.need("payoffs")?;
        let second = file.get("second_payoffs").map_or((own, -1.0), |given| (given, 1.0));
        for (side, (table, sign)) in [(own, 1.0), second].into_iter().enumerate() {
            for (&row, line) in rows.iter().zip(sized(table, rows.len(), "row for each of the first")?) {
                for (&column, entry) in
                    columns.iter().zip(sized(line, columns.len(), "payoff for each of the second")?)
                {
                    // Adding zero turns −0 into 0.
                    payoffs[row][column][side] = sign * entry.real(-MOST_PAYOFF..=MOST_PAYOFF)? as f32 + 0.0;
                }
            }
        }

        let mirrored =
            |row: usize| (0..names.len()).all(|column| payoffs[row][column][0] == payoffs[column][row][1]);
        let symmetric = rows == columns && (0..names.len()).all(mirrored);
        let seat =
            Sense::new("seat", SenseKind::Category(SIDES.map(str::to_owned).to_vec()), "which side it plays");
        let mut role = Role::new("player", vec![seat], names);
        if symmetric {
            role.table.clear();
        }
        let mut spec = Spec::new(file.read_or("name", "matrix", Node::name)?, VERSION, &SIDES, role);
        for (seat, actions) in spec.agents.iter_mut().zip([rows, columns]) {
            seat.offered = actions.into_iter().collect();
        }
        spec.last_tick = Some(1);
        Ok(Self { spec, payoffs })
    }
}

/// Reads one side's actions as indices into `names`, and appends any new name to that list.
fn read_actions(list: &Node, names: &mut Vec<String>) -> Result<Vec<Action>> {
    let mut actions = Vec::new();
    for node in list.list()? {
        let name = node.name()?;
        let action = names.iter().position(|known| known == name).unwrap_or(names.len());
        if actions.contains(&action) {
            return Err(node.error(format!("two actions are named `{name}`")));
        } else if action == Mask::CAPACITY {
            return Err(node.error(format!("a game has at most {} different actions", Mask::CAPACITY)));
        } else if action == names.len() {
            names.push(name.to_owned());
        }
        actions.push(action);
    }
    if actions.is_empty() { Err(list.error("name at least one action")) } else { Ok(actions) }
}

fn sized<'a>(list: &'a Node, length: usize, what: &str) -> Result<&'a [Node]> {
    match list.list()? {
        items if items.len() == length => Ok(items),
        items => Err(list.error(format!("expected a {what} side's {length} actions, found {}", items.len()))),
    }
}

impl Game for Matrix {
    /// The actions, once they are played.
    type State = Option<[Action; 2]>;

    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn new_state(&self) -> Self::State {
        None
    }

    fn reset<C: Chance + ?Sized>(&self, state: &mut Self::State, _chance: &mut C) -> Turn {
        *state = None;
        Turn::new(0, Status::Running)
    }

    fn step<C: Chance + ?Sized, S: Sink + ?Sized>(
        &self,
        state: &mut Self::State,
        actions: &[Action],
        _chance: &mut C,
        _sink: &mut S,
    ) -> Turn {
        *state = Some([actions[0], actions[1]]);
        Turn::new(1, Status::Ended)
    }

    fn due<'a>(&'a self, state: &'a Self::State) -> &'a [Agent] {
        if state.is_some() { &[] } else { &[0, 1] }
    }

    fn legal(&self, _state: &Self::State, agent: Agent) -> Mask {
        self.spec.agents[agent].offered
    }

    fn sense(&self, _state: &Self::State, agent: Agent, _sense: usize) -> f32 {
        agent as f32
    }

    fn rewards<'a>(&'a self, state: &'a Self::State) -> &'a [f32] {
        state.map_or(&[], |[row, column]| &self.payoffs[row][column])
    }

    fn outcome(&self, state: &Self::State, faction: usize) -> Outcome {
        let payoffs = state.map_or([0.0; 2], |[row, column]| self.payoffs[row][column]);
        Outcome::of(payoffs[faction] - payoffs[faction ^ 1])
    }

    fn key(&self, _state: &Self::State) -> Option<u128> {
        Some(0)
    }

    fn restore(&self, state: &mut Self::State, _key: u128) {
        *state = None;
    }

    fn draw(&self, state: &Self::State) -> String {
        self.rewards(state)
            .iter()
            .zip(SIDES)
            .map(|(payoff, side)| format!("{side} gets {payoff}\n"))
            .collect()
    }
}
