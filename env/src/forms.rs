//! The forms that one seat can take from episode to episode: another body, or a seat of another game in a mixture.
//!
//! A mind that depends on its body or its game is bound once for each form, to a [`Spec`] in which that form is fixed.

use crate::{Action, Agent, Mask, Seat, Spec};

/// One game of a mixture, and how its indices correspond to the mixture's.
#[derive(Debug)]
pub struct Part {
    pub spec: Spec,
    /// For each of the mixture's agents, that agent in this game, if it takes part.
    pub agents: Vec<Option<Agent>>,
    /// For each of this game's roles, the mixture's index of each action.
    pub actions: Vec<Vec<Action>>,
}

/// Everything about a seat but its name. Seats of one kind can play clones of one bound mind.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct SeatKind(usize, usize, Option<usize>, Vec<usize>, Vec<(usize, SeatKind)>);

impl Seat {
    /// Whether the agent's body is known only once an episode has started.
    #[doc(hidden)]
    #[must_use]
    pub fn awaits_body(&self) -> bool {
        self.body.is_none() && !self.drawn.is_empty()
    }
}

#[doc(hidden)]
impl Spec {
    /// This spec as it is for an agent that has drawn `body`: every seat that can draw it has it.
    #[must_use]
    pub fn with_body(&self, body: usize) -> &Self {
        self.embodied.get(body).unwrap_or(self)
    }

    /// This spec with `agent` in its body or, if that is yet to be drawn, in the first that it can have.
    #[must_use]
    pub fn in_first_body(&self, agent: Agent) -> &Self {
        if self.agents[agent].awaits_body() { self.with_body(self.agents[agent].drawn[0]) } else { self }
    }

    /// Prepares `with_body`, so it must be the last change to a spec. `offered` gives an agent's actions with a body.
    #[must_use]
    pub(crate) fn embody(self, offered: impl Fn(Agent, usize) -> Mask) -> Self {
        let with_body = |body: usize| {
            let mut spec = self.clone();
            for (agent, seat) in
                spec.agents.iter_mut().enumerate().filter(|(_, seat)| seat.drawn.contains(&body))
            {
                (seat.body, seat.offered) = (Some(body), offered(agent, body));
            }
            spec
        };
        let count = if self.agents.iter().any(Seat::awaits_body) { self.bodies.len() } else { 0 };
        Self { embodied: (0..count).map(with_body).collect(), ..self }
    }

    /// In a mixture, each game in which `agent` takes part with its body: the game's index, its spec and its agent.
    pub fn in_parts(&self, agent: Agent) -> impl Iterator<Item = (usize, &Self, Agent)> {
        self.parts.iter().enumerate().filter_map(move |(index, Part { spec, agents, .. })| {
            let own = agents[agent]?;
            let Some(body) = self.agents[agent].body else { return Some((index, spec, own)) };
            let same = spec.agents[own]
                .bodies()
                .iter()
                .find(|&&other| spec.bodies[other].name == self.bodies[body].name)?;
            Some((index, spec.with_body(*same), own))
        })
    }

    /// Each form of `agent`, as a spec and a seat of it whose game and body are fixed.
    #[must_use]
    pub fn forms(&self, agent: Agent) -> Vec<(&Self, Agent)> {
        match &self.agents[agent] {
            _ if !self.parts.is_empty() => {
                self.in_parts(agent).flat_map(|(_, spec, own)| spec.forms(own)).collect()
            }
            seat if seat.awaits_body() => {
                seat.drawn.iter().map(|&body| (self.with_body(body), agent)).collect()
            }
            _ => vec![(self, agent)],
        }
    }

    #[must_use]
    pub fn kind_of(&self, agent: Agent) -> SeatKind {
        let Seat { faction, role, body, drawn, .. } = &self.agents[agent];
        let in_parts = self.in_parts(agent).map(|(index, spec, own)| (index, spec.kind_of(own)));
        SeatKind(*faction, *role, *body, drawn.clone(), in_parts.collect())
    }
}
