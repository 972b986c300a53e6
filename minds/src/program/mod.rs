//! A mind that is an external program in any language. Requests and replies are lines of JSON.

mod process;

use crate::{AnyMind, Blueprint, Fault};
use hexgym_env::input::{Result, unknown};
use hexgym_env::{Action, Agent, Mind, Outcome, Rng, Role, SenseKind, Spec, Status, View};
use process::Process;
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::ThreadId;
use std::time::Duration;

const PROTOCOL: u32 = 1;

/// A shell command that acts as a mind. Each thread that uses it starts one process, which all of that thread's
/// minds share.
#[derive(Clone)]
pub struct Program(Arc<Shared>);

struct Shared {
    name: String,
    command: String,
    patience: Duration,
    processes: Mutex<HashMap<ThreadId, Arc<Mutex<Process>>>>,
    /// The first failure, which stops every thread.
    failure: OnceLock<String>,
}

impl Program {
    /// Creates a mind that runs `command`. A reply that takes longer than `patience` raises a [`Fault`].
    #[must_use]
    pub fn new(name: &str, command: &str, patience: Duration) -> Self {
        let (name, command) = (name.to_owned(), command.to_owned());
        Self(Arc::new(Shared {
            name,
            command,
            patience,
            processes: Mutex::default(),
            failure: OnceLock::new(),
        }))
    }

    /// Returns this thread's process, starting it if necessary, with an id that no other mind in it is using.
    fn take_seat(&self) -> std::result::Result<Seat, String> {
        let mut processes = lock(&self.0.processes);
        let process = match processes.entry(std::thread::current().id()) {
            std::collections::hash_map::Entry::Occupied(running) => running.get().clone(),
            place => {
                let started =
                    Process::start(&self.0.command).map_err(|cause| format!("cannot be started: {cause}"))?;
                place.or_insert(Arc::new(Mutex::new(started))).clone()
            }
        };
        let number = lock(&process).take_number();
        Ok(Seat { process, number, earned: 0.0 })
    }
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Blueprint for Program {
    fn bind(&self, spec: &Spec, agent: Agent) -> Result<AnyMind> {
        Ok(AnyMind::new(ProgramMind {
            program: self.clone(),
            spec: Arc::new(spec.clone()),
            agent,
            seat: None,
            reason: String::new(),
        }))
    }
}

/// A mind's process and its id there, held for one episode. The id lets the program tell its minds apart.
struct Seat {
    process: Arc<Mutex<Process>>,
    number: usize,
    /// The reward since the mind's last decision.
    earned: f32,
}

impl Drop for Seat {
    fn drop(&mut self) {
        lock(&self.process).return_number(self.number);
    }
}

struct ProgramMind {
    program: Program,
    spec: Arc<Spec>,
    agent: Agent,
    seat: Option<Seat>,
    reason: String,
}

impl Clone for ProgramMind {
    fn clone(&self) -> Self {
        Self {
            program: self.program.clone(),
            spec: self.spec.clone(),
            agent: self.agent,
            seat: None,
            reason: String::new(),
        }
    }
}

#[derive(Deserialize)]
struct Reply {
    action: String,
    reason: Option<String>,
    #[serde(default)]
    learn: bool,
}

/// Adds the keys `legal` and `senses` to a line for the program.
fn add_view(line: &mut Value, role: &Role, view: &dyn View) {
    let senses = role.senses.iter().enumerate().map(|(index, sense)| {
        let value = view.sense(index);
        let value = match &sense.kind {
            SenseKind::Flag => json!(value != 0.0),
            SenseKind::Whole(..) => json!(value as i64),
            SenseKind::Category(names) => json!(names.get(value as usize)),
            _ => json!(value),
        };
        (&sense.name, value)
    });
    line["legal"] = view.legal().iter().map(|action| role.actions[action].as_str()).collect();
    line["senses"] = senses.collect();
}

impl ProgramMind {
    fn ask(&mut self, view: &dyn View, rng: &mut Rng) -> std::result::Result<Action, String> {
        let (first, role, legal) = (self.seat.is_none(), self.spec.role_of(self.agent), view.legal());
        let seat = match &mut self.seat {
            Some(seat) => seat,
            none => none.insert(self.program.take_seat()?),
        };
        let names: Vec<&String> = legal.iter().map(|action| &role.actions[action]).collect();
        let mut request = json!({
            "protocol": PROTOCOL,
            "game": self.spec.name,
            "faction": self.spec.factions[self.spec.agents[self.agent].faction],
            "mind": seat.number,
            "first": first,
            "random": rng.word() >> 32,
        });
        add_view(&mut request, role, view);
        let (reward, mut process) = (std::mem::take(&mut seat.earned), lock(&seat.process));
        if process.learns {
            request["reward"] = reward.into();
        }
        let line = process.ask(format!("{request}\n"), self.program.0.patience)?;
        let quoted = || format!("{:?}", line.trim_end().chars().take(80).collect::<String>());
        let Reply { action, reason, learn } = serde_json::from_str(&line).map_err(|cause| {
            format!("answered {}, which is not like {{\"action\": \"{}\"}}: {cause}", quoted(), names[0])
        })?;
        process.learns |= learn;
        self.reason =
            reason.unwrap_or_default().chars().filter(|sign| !sign.is_control()).take(200).collect();
        let chosen = role.action(&action).filter(|&chosen| legal.contains(chosen));
        chosen.ok_or_else(|| format!("chose an illegal action: {}", unknown("legal action", &action, names)))
    }
}

impl Mind for ProgramMind {
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
        let answer = self.program.0.failure.get().cloned().map_or_else(|| self.ask(view, rng), Err);
        answer.unwrap_or_else(|cause| {
            let Shared { name, command, failure, .. } = &*self.program.0;
            Fault::raise(format!("the mind `{name}` ({command}) {}", failure.get_or_init(|| cause)))
        })
    }

    fn reset(&mut self) {
        self.seat = None;
    }

    fn listens(&self) -> bool {
        true
    }

    fn earn(&mut self, reward: f32) {
        self.seat.iter_mut().for_each(|seat| seat.earned += reward);
    }

    fn finish(&mut self, status: Status, outcome: Outcome, view: Option<&dyn View>) {
        let Some(seat) = self.seat.take().filter(|seat| lock(&seat.process).learns) else { return };
        let mut line = json!({
            "protocol": PROTOCOL,
            "mind": seat.number,
            "end": if status == Status::CutOff { "truncated" } else { "terminated" },
            "outcome": match outcome {
                Outcome::Win => "win",
                Outcome::Draw => "draw",
                Outcome::Loss => "loss",
            },
            "reward": seat.earned,
        });
        view.into_iter().for_each(|view| add_view(&mut line, self.spec.role_of(self.agent), view));
        lock(&seat.process).tell(format!("{line}\n"));
    }

    fn reason(&self, _view: &dyn View) -> String {
        self.reason.clone()
    }
}
