//! Minds for a seat whose body, or whose game in a mixture, changes from episode to episode.
//!
//! A mind that depends on those is bound once for each form of the seat, and each decision goes to the one that applies.

use crate::AnyMind;
use hexgym_env::input::{InputError, Result};
use hexgym_env::{Action, Agent, Mask, Mind, Outcome, Rng, Spec, Status, View};
use std::sync::Arc;

/// Binds a mind with `bind` for each form of `agent`. `bind` gets a spec and a seat whose game and body are fixed.
pub(crate) fn bind_each(
    spec: &Spec,
    agent: Agent,
    bind: &dyn Fn(&Spec, Agent) -> Result<AnyMind>,
) -> Result<AnyMind> {
    if spec.parts.is_empty() {
        return Ok(ByBody::new(spec, agent, |spec| bind(spec, agent))?.into_mind());
    }
    let mut minds = vec![None; spec.parts.len()];
    for (index, own_spec, own) in spec.in_parts(agent) {
        let actions = spec.parts[index].actions[own_spec.agents[own].role].as_slice().into();
        minds[index] = Some((bind_each(own_spec, own, bind)?, actions));
    }
    Ok(AnyMind::new(ByPart(minds)))
}

/// One `T` for each body that an agent can draw, or just one if its body is fixed.
#[derive(Clone)]
pub struct ByBody<T> {
    /// The index of the sense `body`, and the bodies, if there is a choice.
    choice: Option<(usize, Arc<[usize]>)>,
    /// One for each body, in the order of the seat's `drawn`.
    pub each: Vec<T>,
}

impl<T> ByBody<T> {
    /// Calls `make` with the spec in which the agent has each of its bodies.
    pub fn new<'a>(
        spec: &'a Spec,
        agent: Agent,
        mut make: impl FnMut(&'a Spec) -> Result<T>,
    ) -> Result<Self> {
        let seat = &spec.agents[agent];
        if !seat.awaits_body() {
            return Ok(Self { choice: None, each: vec![make(spec)?] });
        }
        let lacking = || {
            InputError::new(format!(
                "{} has several bodies, and no sense `body` to tell them apart",
                seat.name
            ))
        };
        let sense = spec.role_of(agent).sense("body").ok_or_else(lacking)?;
        let each = seat.drawn.iter().map(|&body| make(spec.with_body(body))).collect::<Result<_>>()?;
        Ok(Self { choice: Some((sense, seat.drawn.as_slice().into())), each })
    }

    /// The index in `each` for the body that the agent has in `view`.
    #[inline]
    pub fn place(&self, view: &dyn View) -> usize {
        let Some((sense, bodies)) = &self.choice else { return 0 };
        let body = view.sense(*sense) as usize;
        // A caller from Python can pass any senses.
        bodies.iter().position(|&own| own == body).unwrap_or(0)
    }

    /// Converts the `T` of each body.
    pub fn map<'a, U>(&'a self, convert: impl FnMut(&'a T) -> U) -> ByBody<U> {
        ByBody { choice: self.choice.clone(), each: self.each.iter().map(convert).collect() }
    }
}

impl ByBody<AnyMind> {
    /// The mind that plays each body with that body's mind.
    pub fn into_mind(mut self) -> AnyMind {
        if self.choice.is_none() { self.each.remove(0) } else { AnyMind::new(self) }
    }
}

impl Mind for ByBody<AnyMind> {
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
        let place = self.place(view);
        self.each[place].act(view, rng)
    }

    fn reset(&mut self) {
        self.each.iter_mut().for_each(Mind::reset);
    }

    fn listens(&self) -> bool {
        self.each.iter().any(Mind::listens)
    }

    fn earn(&mut self, reward: f32) {
        self.each.iter_mut().for_each(|mind| mind.earn(reward));
    }

    fn finish(&mut self, status: Status, outcome: Outcome, view: Option<&dyn View>) {
        self.each.iter_mut().for_each(|mind| mind.finish(status, outcome, view));
    }

    fn reason(&self, view: &dyn View) -> String {
        self.each[self.place(view)].reason(view)
    }

    fn fell_back(&self, view: &dyn View) -> bool {
        self.each[self.place(view)].fell_back(view)
    }

    fn chances(&self, view: &dyn View, chances: &mut [f64]) -> bool {
        self.each[self.place(view)].chances(view, chances)
    }

    fn values(&self, view: &dyn View, values: &mut [f64]) -> bool {
        self.each[self.place(view)].values(view, values)
    }

    fn is_memoryless(&self) -> bool {
        self.each.iter().all(Mind::is_memoryless)
    }
}

/// For each game of a mixture that has the agent: its mind in that game, and the mixture's index of each action there.
#[derive(Clone)]
struct ByPart(Vec<Option<(AnyMind, Arc<[Action]>)>>);

impl ByPart {
    /// Asks the mind of this episode's game, with that game's own view.
    fn ask<T: Default>(
        &self,
        view: &dyn View,
        mut ask: impl FnMut(&AnyMind, &dyn View, &[Action]) -> T,
    ) -> T {
        let mut answer = T::default();
        view.in_part(&mut |part, view| {
            self.0[part].iter().for_each(|(mind, actions)| answer = ask(mind, view, actions))
        });
        answer
    }
}

impl Mind for ByPart {
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
        let mut chosen = None;
        view.in_part(&mut |part, view| {
            chosen = self.0[part].as_mut().map(|(mind, actions)| actions[mind.act(view, rng)])
        });
        chosen.expect("a mind that was bound to a mixture is asked with that mixture's views")
    }

    fn reset(&mut self) {
        self.0.iter_mut().flatten().for_each(|(mind, _)| mind.reset());
    }

    fn reason(&self, view: &dyn View) -> String {
        self.ask(view, |mind, view, _| mind.reason(view))
    }

    fn fell_back(&self, view: &dyn View) -> bool {
        self.ask(view, |mind, view, _| mind.fell_back(view))
    }

    fn chances(&self, view: &dyn View, chances: &mut [f64]) -> bool {
        self.ask(view, |mind, view, actions| {
            let mut own = [0.0; Mask::CAPACITY];
            let is_known = mind.chances(view, &mut own[..actions.len()]);
            chances.fill(0.0);
            actions.iter().zip(own).for_each(|(&action, chance)| chances[action] = chance);
            is_known
        })
    }

    fn is_memoryless(&self) -> bool {
        self.0.iter().flatten().all(|(mind, _)| mind.is_memoryless())
    }
}
