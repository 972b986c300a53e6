//! A mind's play as a data set of transitions.

use crate::errors::{exception, warn};
use crate::mind::MindArgument;
use crate::setup::Setup;
use crate::threads::{Pool, interruptibly};
use crate::vector::table;
use hexgym::Session;
use hexgym::env::gym::{Episode, Ledger, Origin, Transition};
use hexgym::env::{Action, Agent, AnyState, Game, Mask, Mind, Status};
use hexgym::minds::{AnyMind, bind_all};
use numpy::PyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

/// The most values in `observations`, which then takes 4 GiB.
const MOST_VALUES: usize = 1 << 30;

/// One decision, and what followed it.
struct Row {
    episode: u64,
    agent: Agent,
    action: Action,
    legal: Mask,
    next_legal: Mask,
    transition: Transition,
    /// `Running` in every row but an agent's last.
    status: Status,
}

#[derive(Default)]
struct Recording {
    rows: Vec<Row>,
    observations: Vec<f32>,
    next_observations: Vec<f32>,
}

/// Has `mind` play the caller's agents in the first `episodes` of `seed`, and returns an array for each column.
#[pyfunction]
pub fn record<'py>(
    setup: Bound<'py, Setup>,
    mind: Bound<PyAny>,
    episodes: u64,
    seed: u64,
) -> PyResult<Bound<'py, PyDict>> {
    let (py, setup, given) = (setup.py(), setup.get(), MindArgument::of(&mind)?);
    let (game, own) = (&setup.game, setup.own_agents());
    let (recording, warnings) = interruptibly(py, |session| {
        let load = || given.load(&session.registry().minds, &setup.folder, Some(game)).map_err(exception);
        let blueprint = Pool::new(0)?.install(load)?;
        hexgym::misfit::check_seat("the mind", &*blueprint, game, setup.faction).map_err(exception)?;
        let minds = bind_all(&*blueprint, game.spec(), own.iter().copied()).map_err(exception)?;
        Ok((
            play(session, setup, minds, seed, episodes)?,
            hexgym::misfit::warnings("the mind", &*blueprint, game, setup.faction),
        ))
    })?;
    warnings.into_iter().try_for_each(|warning| warn(py, warning))?;

    let (Recording { rows, observations, next_observations }, role) =
        (recording, game.spec().role_of(own[0]));
    let masks = |of: fn(&Row) -> Mask| {
        let flags = rows
            .iter()
            .flat_map(|row| (0..role.actions.len()).map(move |action| i8::from(of(row).contains(action))));
        table(py, flags.collect(), role.actions.len())
    };
    let counts = |of: fn(&Row) -> u64| PyArray1::from_iter(py, rows.iter().map(|row| of(row) as i64));
    let has = |status| PyArray1::from_iter(py, rows.iter().map(|row| row.status == status));
    let data = PyDict::new(py);
    data.set_item("observations", table(py, observations, role.observation_size()))?;
    data.set_item("action_masks", masks(|row| row.legal))?;
    data.set_item("actions", counts(|row| row.action as u64))?;
    data.set_item("rewards", PyArray1::from_iter(py, rows.iter().map(|row| row.transition.reward)))?;
    data.set_item("next_observations", table(py, next_observations, role.observation_size()))?;
    data.set_item("next_action_masks", masks(|row| row.next_legal))?;
    data.set_item("terminations", has(Status::Ended))?;
    data.set_item("truncations", has(Status::CutOff))?;
    data.set_item("discounts", PyArray1::from_iter(py, rows.iter().map(|row| row.transition.discount)))?;
    data.set_item("ticks", counts(|row| row.transition.ticks))?;
    data.set_item("episodes", counts(|row| row.episode))?;
    data.set_item("agents", counts(|row| row.agent as u64))?;
    Ok(data)
}

/// `minds` has a mind for each of the caller's agents.
fn play(
    session: &Session,
    setup: &Setup,
    mut minds: Vec<AnyMind>,
    seed: u64,
    episodes: u64,
) -> PyResult<Recording> {
    let (game, own, mut seats) = (&setup.game, setup.own_agents(), setup.seats.clone());
    let (mut episode, mut ledger) =
        (Episode::<AnyState>::new(game), Ledger::new(game, setup.discount, setup.shaping));
    let (width, mut whole) = (game.spec().role_of(own[0]).observation_size(), Recording::default());
    for index in (0..episodes).take_while(|_| !session.is_interrupted()) {
        let seed = Origin { seed, episode: index }.seed();
        episode.start(game, seed);
        seats.start(seed);
        minds.iter_mut().for_each(Mind::reset);
        ledger.clear();
        let mut each: Vec<Recording> = own.iter().map(|_| Recording::default()).collect();
        while episode.running() {
            episode.choose_all(game, |agent, at, rng| {
                let view = game.view(&at.state, agent);
                let Ok(place) = own.binary_search(&agent) else {
                    return seats[agent].as_mut().expect("the other agents have minds").act(&view, rng);
                };
                let (Recording { rows, observations, .. }, legal) =
                    (&mut each[place], game.legal(&at.state, agent));
                if let Some((transition, last)) = ledger.reopen(game, at, agent).zip(rows.last_mut()) {
                    last.transition = transition;
                    last.next_legal = legal;
                }
                observations.resize(observations.len() + width, 0.0);
                game.observe(&at.state, agent, &mut observations[rows.len() * width..]);
                let (action, transition) = (minds[place].act(&view, rng), Transition::default());
                rows.push(Row {
                    episode: index,
                    agent,
                    action,
                    legal,
                    next_legal: Mask::EMPTY,
                    transition,
                    status: Status::Running,
                });
                action
            });
            episode.step(game, &mut ());
            ledger.record(game, episode.position());
        }
        for (&agent, mut own) in own.iter().zip(each) {
            let (end, mut last_observation) = (episode.position(), vec![0.0; width]);
            let Some((transition, last)) = ledger.close(game, end, agent).zip(own.rows.last_mut()) else {
                continue;
            };
            last.transition = transition;
            last.status = end.status;
            if end.status == Status::CutOff && game.active(&end.state, agent) {
                last.next_legal = game.legal(&end.state, agent);
                game.observe(&end.state, agent, &mut last_observation);
            }
            whole.next_observations.extend(own.observations[width..].iter().chain(&last_observation));
            whole.observations.append(&mut own.observations);
            whole.rows.append(&mut own.rows);
        }
        // After a hundred episodes their mean length is known well enough to refuse a request that is far too large.
        let expected = whole.observations.len() as f64
            * if index >= 100 { episodes as f64 / (index + 1) as f64 / 2.0 } else { 1.0 };
        if expected.max(whole.observations.len() as f64) > MOST_VALUES as f64 {
            return Err(PyValueError::new_err(format!(
                "{episodes} episodes would have more than {MOST_VALUES} observed values; record them in parts, with different seeds"
            )));
        }
    }
    Ok(whole)
}
