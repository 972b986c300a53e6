//! The `optimal` mind: the equilibrium, looked up by what the agent senses.

use super::model::Model;
use super::scc::Order;
use super::values::{self, Payoff};
use super::{SolveError, Solver, Solving};
use hexgym_env::input::{InputError, Result};
use hexgym_env::{Action, Agent, AnyGame, Game, Mask, Mind, Rng, Seed, Spec, View};
use hexgym_minds::{AnyMind, Blueprint, Minds, Request};
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex, PoisonError};

/// The cap on the total strategy entries of the cached solutions, not counting the newest. About three duels fit.
const MOST_KEPT_CHOICES: usize = 16_000_000;

struct Equilibrium {
    game: AnyGame,
    strategies: Vec<f32>,
    worths: Vec<f32>,
    /// For each agent, a map from the hash of its senses to its offset into `strategies` and `worths`.
    offsets: Vec<FxHashMap<Seed, u32>>,
}

/// Adds the minds `optimal` and `optimal:N`, which solve the game that they are loaded for.
pub fn add_optimal(minds: &mut Minds) {
    add_optimal_while(minds, || true);
}

/// Like `add_optimal`, but solving stops once `keep_going` returns false.
#[doc(hidden)]
pub fn add_optimal_while(minds: &mut Minds, keep_going: impl Fn() -> bool + Clone + Send + Sync + 'static) {
    // Cache the solutions, newest last. Both sides of a game, or many settings of a sweep, often need the same one.
    let solved = Arc::new(Mutex::new(Vec::<Arc<Equilibrium>>::new()));
    let load = move |request: &Request| -> Result<Arc<dyn Blueprint>> {
        let game =
            request.game.ok_or_else(|| InputError::new("`optimal` plays only games that can be solved"))?;
        let (limit, kept) = (read_limit(request)?, || solved.lock().unwrap_or_else(PoisonError::into_inner));
        let is_this = |known: &Arc<Equilibrium>| known.game.is(game) || same_duel(&known.game, game);
        let known = kept().iter().find(|known| is_this(known)).cloned();
        let equilibrium = known.map_or_else(|| solve(game, limit, &|_| keep_going()).map(Arc::new), Ok)?;
        let mut kept = kept();
        kept.retain(|known| !is_this(known));
        while kept.iter().map(|known| known.strategies.len()).sum::<usize>() > MOST_KEPT_CHOICES {
            kept.remove(0);
        }
        kept.push(equilibrium.clone());
        Ok(Arc::new(Optimal { equilibrium, agent: 0 }))
    };
    minds.add("optimal", "the equilibrium of a game that can be solved", load.clone());
    minds.add("optimal:N", "the equilibrium of a game of up to N states", load);
}

/// Whether two games are the same duel. A sweep reloads its duel for each setting, and one solution serves them all.
fn same_duel(one: &AnyGame, other: &AnyGame) -> bool {
    let (one, other) = (one.spec(), other.spec());
    one.name.starts_with("duel:") && one.name == other.name && one.bodies == other.bodies
}

fn read_limit(request: &Request) -> Result<usize> {
    let (text, highest) = (request.argument.trim(), Solver::HIGHEST_MAX_STATES);
    match text.parse() {
        _ if text.is_empty() => Ok(Solver::DEFAULT_MAX_STATES),
        Ok(limit) if limit <= highest || request.folder.is_version_1() => Ok(limit),
        _ => Err(InputError::new(format!(
            "`optimal:` takes a number of states up to the limit of {highest}, not `{text}`"
        ))),
    }
}

fn solve(game: &AnyGame, limit: usize, keep_going: &(dyn Fn(Solving) -> bool + Sync)) -> Result<Equilibrium> {
    Solver::new(game).and_then(|solver| Equilibrium::of(&solver.max_states(limit).watch(keep_going))).map_err(
        |error| match error {
            SolveError::TooLarge(_) => InputError::new(format!("{error}; raise it with `optimal:N`")),
            _ => InputError::new(error.to_string()),
        },
    )
}

impl Equilibrium {
    fn of(solver: &Solver) -> std::result::Result<Self, SolveError> {
        let (game, model) = (solver.game, Model::explore(solver, [None; 2])?);
        let order = Order::of(&model);
        let values::Settled { strategies, worths, .. } =
            values::settle(solver, &model, &order, Payoff::Reward, true)?;
        let (mut offsets, mut state) = (vec![FxHashMap::default(); 2], game.new_state());
        for (key, starts) in order.strategy_offsets(&model) {
            game.restore(&mut state, key);
            game.each_due(&state, |agent| {
                offsets[agent]
                    .insert(fingerprint(game.spec(), agent, &game.view(&state, agent)), starts[agent]);
            });
        }
        Ok(Self { game: game.clone(), strategies, worths, offsets })
    }
}

/// Hashes all of an agent's senses by chaining seeds. Among millions of states, a collision happens in about one
/// solved game in a million.
fn fingerprint(spec: &Spec, agent: Agent, view: &dyn View) -> Seed {
    (0..spec.role_of(agent).senses.len())
        .fold(Seed::new(0), |hash, sense| hash.child(view.sense(sense).to_bits().into()))
}

#[derive(Clone)]
struct Optimal {
    equilibrium: Arc<Equilibrium>,
    agent: Agent,
}

impl Optimal {
    fn weights(&self, view: &dyn View) -> [f32; Mask::CAPACITY] {
        self.look_up(view, &self.equilibrium.strategies).unwrap_or([0.0; Mask::CAPACITY])
    }

    /// Each action's entry in `list`, which is `strategies` or `worths`. Returns `None` for an unknown state.
    fn look_up(&self, view: &dyn View, list: &[f32]) -> Option<[f32; Mask::CAPACITY]> {
        let (Equilibrium { game, offsets, .. }, mut entries) = (&*self.equilibrium, [0.0; Mask::CAPACITY]);
        let offset = *offsets[self.agent].get(&fingerprint(game.spec(), self.agent, view))?;
        view.legal()
            .iter()
            .zip(&list[offset as usize..])
            .for_each(|(action, &entry)| entries[action] = entry);
        Some(entries)
    }
}

impl Blueprint for Optimal {
    fn bind(&self, spec: &Spec, agent: Agent) -> Result<AnyMind> {
        let solved = &self.equilibrium.game.spec().name;
        if *solved != spec.name {
            return Err(InputError::new(format!("it is optimal for {solved}, not for {}", spec.name)));
        }
        Ok(AnyMind::new(Self { agent, ..self.clone() }))
    }

    fn role(&self, _spec: &Spec) -> Option<usize> {
        None
    }
}

impl Mind for Optimal {
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
        view.legal().draw(&self.weights(view), rng)
    }

    fn reason(&self, view: &dyn View) -> String {
        match self.weights(view).iter().filter(|&&weight| weight > 0.0).count() {
            1 => "the equilibrium's choice".to_owned(),
            count => format!("drawn from the equilibrium's mixture of {count}"),
        }
    }

    fn chances(&self, view: &dyn View, chances: &mut [f64]) -> bool {
        view.legal().share_by(&self.weights(view), chances)
    }

    fn values(&self, view: &dyn View, values: &mut [f64]) -> bool {
        let worths = self.look_up(view, &self.equilibrium.worths);
        values.iter_mut().zip(worths.iter().flatten()).for_each(|(value, &worth)| *value = worth.into());
        worths.is_some()
    }

    fn is_memoryless(&self) -> bool {
        true
    }
}
