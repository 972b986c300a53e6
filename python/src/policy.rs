//! A `hexgym.Policy` as a mind. It answers for many agents in one call, and each agent may have a memory.

use crate::function::{Answer, Function};
use crate::vector::table;
use hexgym::env::input;
use hexgym::env::{Action, Agent, Decisions, Mask, Mind, Questionnaire, Questions, Rng, Spec, View};
use hexgym::minds::{AnyMind, Blueprint, Fault};
use numpy::PyArray1;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyList;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

#[derive(Clone)]
pub struct Policy {
    pub function: Function,
    /// Whether its class defines `initial_memory`.
    pub remembers: bool,
}

impl Blueprint for Policy {
    fn bind(&self, spec: &Spec, agent: Agent) -> input::Result<AnyMind> {
        let seat = Arc::new(Seat { policy: self.clone(), spec: spec.clone() });
        Ok(AnyMind::new(Playing { seat, agent, slot: Arc::default() }))
    }

    /// A policy is told its agent, so each agent must be bound by itself.
    fn names_agents(&self) -> bool {
        true
    }
}

/// A policy in one game.
struct Seat {
    policy: Policy,
    spec: Spec,
}

/// A policy that plays one agent.
struct Playing {
    seat: Arc<Seat>,
    agent: Agent,
    slot: Arc<Mutex<Slot>>,
}

/// Where a batch leaves its results for one agent.
#[derive(Default)]
struct Slot {
    /// It is `None` until the agent's first decision of an episode.
    memory: Option<Py<PyAny>>,
    /// The answer to the decision that was posed, until the agent acts on it.
    answer: Option<Answer>,
}

fn lock(slot: &Mutex<Slot>) -> MutexGuard<'_, Slot> {
    slot.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Clone for Playing {
    fn clone(&self) -> Self {
        let Slot { memory, answer } = &*lock(&self.slot);
        let copy = |memory: &Py<PyAny>| {
            let copied = Python::attach(|py| {
                PyResult::Ok(py.import("copy")?.call_method1("deepcopy", (memory,))?.unbind())
            });
            copied.unwrap_or_else(|raised| Fault::raise(raised))
        };
        let slot = Slot { memory: memory.as_ref().map(copy), answer: answer.clone() };
        Self { seat: self.seat.clone(), agent: self.agent, slot: Arc::new(Mutex::new(slot)) }
    }
}

/// The decisions of one call. They are all of one role in one game.
struct Batch {
    seat: Arc<Seat>,
    observations: Vec<f32>,
    rows: Vec<(Agent, Mask, Arc<Mutex<Slot>>)>,
}

impl Batch {
    fn of(seat: &Arc<Seat>) -> Self {
        Self { seat: seat.clone(), observations: Vec::new(), rows: Vec::new() }
    }

    fn add(&mut self, mind: &Playing, view: &dyn View) {
        let (role, start) = (self.seat.spec.role_of(mind.agent), self.observations.len());
        self.observations.resize(start + role.observation_size(), 0.0);
        role.observe(|sense| view.sense(sense), &mut self.observations[start..]);
        self.rows.push((mind.agent, view.legal(), mind.slot.clone()));
    }

    /// Calls the policy, stores the new memories, and returns an answer for each row.
    fn ask(&mut self) -> Vec<Answer> {
        let (Seat { policy, spec }, rows) = (&*self.seat, &self.rows);
        let (role, observations) = (spec.role_of(rows[0].0), std::mem::take(&mut self.observations));
        let masks = rows
            .iter()
            .flat_map(|(_, legal, _)| (0..role.actions.len()).map(|action| i8::from(legal.contains(action))));
        policy.function.with(|object| {
            let py = object.py();
            let recall = |(agent, _, slot): &(Agent, _, Arc<_>)| {
                let memory = lock(slot).memory.take();
                memory.map_or_else(
                    || object.call_method1(intern!(py, "initial_memory"), (agent,)),
                    |memory| Ok(memory.into_bound(py)),
                )
            };
            let memories = policy
                .remembers
                .then(|| PyList::new(py, rows.iter().map(recall).collect::<PyResult<Vec<_>>>()?))
                .transpose()?;
            let arguments = (
                table(py, observations, role.observation_size()),
                table(py, masks.collect(), role.actions.len()),
                PyArray1::from_iter(py, rows.iter().map(|(agent, ..)| *agent as i64)),
                &memories,
            );
            let given = object.call_method1(intern!(py, "act"), arguments)?;
            let answers: Vec<Bound<PyAny>> =
                given.call_method0("tolist").as_ref().unwrap_or(&given).extract().map_err(|_| {
                    PyTypeError::new_err(format!(
                        "a policy must return an answer for each row, not {given:?}"
                    ))
                })?;
            let counts = [
                ("answers", answers.len()),
                ("memories", memories.as_ref().map_or(rows.len(), |all| all.len())),
            ];
            if let Some((what, count)) = counts.into_iter().find(|(_, count)| *count != rows.len()) {
                return Err(PyValueError::new_err(format!(
                    "a policy gave {count} {what} for {} rows",
                    rows.len()
                )));
            }
            rows.iter()
                .zip(memories.iter().flatten())
                .for_each(|((.., slot), memory)| lock(slot).memory = Some(memory.unbind()));
            rows.iter()
                .zip(answers)
                .map(|(&(agent, legal, _), answer)| Answer::read(&answer, spec, agent, legal))
                .collect()
        })
    }
}

impl Questionnaire for Batch {
    fn answer(&mut self) {
        self.ask()
            .into_iter()
            .zip(&self.rows)
            .for_each(|(answer, (.., slot))| lock(slot).answer = Some(answer));
    }
}

impl Playing {
    fn ask_alone(&self, view: &dyn View) -> Answer {
        let mut batch = Batch::of(&self.seat);
        batch.add(self, view);
        batch.ask().remove(0)
    }
}

impl Mind for Playing {
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
        let posed = lock(&self.slot).answer.take();
        posed.unwrap_or_else(|| self.ask_alone(view)).action(view.legal(), rng)
    }

    fn reset(&mut self) {
        *lock(&self.slot) = Slot::default();
    }

    fn chances(&self, view: &dyn View, chances: &mut [f64]) -> bool {
        self.is_memoryless() && self.ask_alone(view).chances(view.legal(), chances)
    }

    fn is_memoryless(&self) -> bool {
        !self.seat.policy.remembers
    }

    /// Only a policy without memory is asked for the lanes of many duels.
    fn act_together(&mut self, decisions: &mut dyn Decisions) {
        if !self.is_memoryless() {
            return decisions.choose(&mut |_, view, rng| self.act(view, rng));
        }
        let mut batch = Batch::of(&self.seat);
        decisions.look(&mut |_, view| batch.add(self, view));
        let mut answers = (!batch.rows.is_empty()).then(|| batch.ask()).into_iter().flatten();
        decisions.choose(&mut |_, view, rng| {
            answers.next().expect("each row was asked").action(view.legal(), rng)
        });
    }

    fn takes_questions(&self) -> bool {
        true
    }

    fn pose(&mut self, view: &dyn View, questions: &mut Questions) {
        if lock(&self.slot).answer.is_none() {
            // An allocation is larger than the number of roles, so each role of each policy has an id of its own.
            let id = Arc::as_ptr(&self.seat.policy.function.callable).addr()
                + self.seat.spec.agents[self.agent].role;
            questions.of(id, || Batch::of(&self.seat)).add(self, view);
        }
    }
}
