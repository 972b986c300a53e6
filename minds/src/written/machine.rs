//! Hierarchical state machines: a state chooses actions, or is itself a machine.

use super::condition::{Condition, Test};
use super::context::BindContext;
use super::script::{Rules, Script};
use super::stateless::{NO_RULE, Stateless};
use super::{Design, MOST_DEPTH, items};
use crate::AnyMind;
use hexgym_env::input::{Node, Result};
use hexgym_env::{Action, Mind, Rng, View};
use std::sync::Arc;

/// A state machine. The default type parameters are for the form that is read from a file. Once it is bound to
/// a role, `When` is `Test` and `Leaf` is `Rules`.
pub(crate) struct Machine<When = Condition, Leaf = Script> {
    start: usize,
    states: Vec<State<When, Leaf>>,
}

struct State<When, Leaf> {
    name: String,
    transitions: Vec<(When, usize)>,
    inside: Inside<When, Leaf>,
}

enum Inside<When, Leaf> {
    Leaf(Leaf),
    Machine(Machine<When, Leaf>),
}

impl Machine {
    fn read_level(table: &Node, depth: usize) -> Result<Self> {
        table.need("state")?;
        let tables = items(table, "state")?;
        if depth == MOST_DEPTH || tables.is_empty() {
            return Err(table.error(format!("a machine needs a state, and nests at most {MOST_DEPTH} deep")));
        }
        let mut names = Vec::new();
        for state in tables {
            state.only(&["name", "transition", "do", "rule", "state", "start"])?;
            let name = state.need("name")?.name()?;
            if names.contains(&name) {
                return Err(state.need("name")?.error(format!("two states are named `{name}`")));
            }
            names.push(name);
        }
        let transition = |table: &Node| {
            table.only(&["when", "to"])?;
            Ok((Condition::read(table.need("when")?)?, table.need("to")?.one_of("state", &names)?))
        };
        let state = |(table, name): (&Node, &&str)| {
            let inside =
                match (table.get("state").or(table.get("start")), table.get("do").or(table.get("rule"))) {
                    (Some(_), Some(actions)) => {
                        return Err(
                            actions.error("a state either chooses actions or has states inside, not both")
                        );
                    }
                    (Some(_), None) => Inside::Machine(Self::read_level(table, depth + 1)?),
                    (None, _) => Inside::Leaf(Script::read_rules(table)?),
                };
            let transitions = items(table, "transition")?.iter().map(transition).collect::<Result<_>>()?;
            Ok(State { name: (*name).to_owned(), transitions, inside })
        };
        let states = tables.iter().zip(&names).map(state).collect::<Result<_>>()?;
        Ok(Self { start: table.read_or("start", 0, |node| node.one_of("state", &names))?, states })
    }

    fn bind_level(&self, context: &BindContext) -> Result<Machine<Test, Rules>> {
        let bind = |state: &State<Condition, Script>| {
            let transitions = state
                .transitions
                .iter()
                .map(|(when, to)| Ok((when.bind(context)?, *to)))
                .collect::<Result<_>>()?;
            let inside = match &state.inside {
                Inside::Leaf(script) => Inside::Leaf(script.bind_rules(context)?),
                Inside::Machine(machine) => Inside::Machine(machine.bind_level(context)?),
            };
            Ok(State { name: state.name.clone(), transitions, inside })
        };
        Ok(Machine { start: self.start, states: self.states.iter().map(bind).collect::<Result<_>>()? })
    }
}

impl Design for Machine {
    const KEYS: &[&str] = &["state", "start"];

    fn read(file: &Node) -> Result<Self> {
        Self::read_level(file, 0)
    }

    fn bind(&self, context: &BindContext) -> Result<AnyMind> {
        Ok(AnyMind::new(Running { machine: Arc::new(self.bind_level(context)?), path: [None; MOST_DEPTH] }))
    }
}

#[derive(Clone)]
struct Running {
    machine: Arc<Machine<Test, Rules>>,
    /// The index of the current state at each level, outermost first. `None` stands for that level's start state.
    path: [Option<u16>; MOST_DEPTH],
}

impl Mind for Running {
    /// Each level, outermost first, takes at most one transition. Entering a state starts the machine inside it afresh.
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
        let (mut machine, mut depth) = (&*self.machine, 0);
        loop {
            let mut state = &machine.states[self.path[depth].map_or(machine.start, usize::from)];
            if let Some(&(_, to)) = state.transitions.iter().find(|(when, _)| when.holds(view)) {
                self.path[depth..].fill(None);
                (self.path[depth], state) = (Some(to as u16), &machine.states[to]);
            }
            match &state.inside {
                Inside::Leaf(rules) => return rules.choose(view).unwrap_or_else(|| view.legal()).pick(rng),
                Inside::Machine(inner) => (machine, depth) = (inner, depth + 1),
            }
        }
    }

    fn reset(&mut self) {
        self.path.fill(None);
    }

    fn fell_back(&self, view: &dyn View) -> bool {
        self.current(|_| {}).fire(view).is_none()
    }

    fn reason(&self, view: &dyn View) -> String {
        let mut names = Vec::new();
        let rules = self.current(|name| names.push(name));
        let why = rules.fire(view).map_or(NO_RULE, |(_, why)| why);
        format!("state {}, {why}", names.join(" > ")).trim_end_matches([',', ' ']).to_owned()
    }
}

impl Running {
    /// The rules of the innermost current state. Calls `entered` with the name of each current state, outermost first.
    fn current<'a>(&'a self, mut entered: impl FnMut(&'a str)) -> &'a Rules {
        let (mut machine, mut depth) = (&*self.machine, 0);
        loop {
            let state = &machine.states[self.path[depth].map_or(machine.start, usize::from)];
            entered(&state.name);
            match &state.inside {
                Inside::Machine(inner) => (machine, depth) = (inner, depth + 1),
                Inside::Leaf(rules) => return rules,
            }
        }
    }
}
