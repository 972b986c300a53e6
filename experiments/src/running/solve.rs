//! Solving a game exactly.

use crate::base::{Error, Event, Result, Session, check_range, count, misfit, rounded};
use crate::watching::GameFiles;
use hexgym_env::gym::Tally;
use hexgym_env::input::Folder;
use hexgym_env::{AnyGame, Game};
use hexgym_minds::AnyMind;
use hexgym_trainers::{Solver, Solving};

/// The number of trial episodes played with the solved policies, to check whether any reaches the time limit.
const TRIAL_EPISODES: u64 = 10_000;

/// What [`solve`] works out. A side with no mind plays as well as possible.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SolveSettings {
    /// A duel, a matrix game, soccer or cliff.
    pub game: String,
    /// The mind whose result is wanted.
    pub mind: Option<String>,
    /// The other side's mind.
    pub against: Option<String>,
    /// The faction that results are for. It defaults to the first, unless `mind` was trained for the second.
    pub seat: Option<String>,
    /// A game with more states than this is refused. It defaults to [`Solver::DEFAULT_MAX_STATES`].
    pub max_states: Option<usize>,
    /// Changes to bodies, such as `body.brute.hp=31`.
    pub set: Vec<String>,
}

impl SolveSettings {
    /// Settings for the equilibrium of `game`.
    #[must_use]
    pub fn new(game: &str) -> Self {
        Self { game: game.to_owned(), ..Self::default() }
    }
}

/// One side's exact results, to six decimals. It serialises to what `hexgym solve --json` prints.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct SolveResult {
    /// The game's own name.
    pub game: String,
    /// The faction that the results are for.
    pub seat: String,
    /// That faction's mind, as the settings named it.
    pub mind: Option<String>,
    /// The other side's mind, as the settings named it.
    pub against: Option<String>,
    /// The number of states that play can reach.
    pub states: usize,
    /// True if no trial episode was cut off. The solver ignores the time limit, so its results are exact only then.
    pub exact: bool,
    /// The share of trial episodes that were cut off.
    pub cut_off_share: f64,
    /// The expected total reward.
    pub value: f64,
    /// The probability of a win, if every side has a mind.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub win: Option<f64>,
    /// The probability of a loss, if every side has a mind.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loss: Option<f64>,
    /// The equilibrium's value, if there is a `mind` and no `against`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub game_value: Option<f64>,
    /// `game_value` minus the mind's value against its best response.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exploitability: Option<f64>,
    /// The mean reward of the trial episodes, if any was cut off.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value_with_cut_off: Option<f64>,
    #[serde(skip)]
    pub(crate) trial: Tally,
    #[serde(skip)]
    pub(crate) sides: usize,
}

/// Works out an equilibrium, a best response, or a mind's exact result or exploitability, as `hexgym solve` does.
pub fn solve(session: &Session, settings: &SolveSettings) -> Result<SolveResult> {
    session.run(|session| {
        let max_states = settings.max_states.unwrap_or(Solver::DEFAULT_MAX_STATES);
        check_range("max_states", max_states, 1..=Solver::HIGHEST_MAX_STATES)?;
        let folder = Folder::default();
        let (_, game) = GameFiles::load(&session.registry, &settings.game, &settings.set, &folder)?;
        session.warn(folder.warnings());
        let spec = game.spec();
        if settings.against.is_some() && spec.factions.len() == 1 {
            return Err(Error::input(format!("{} has one side, so it takes no --against", settings.game)));
        }
        let solver = Solver::new(&game).map_err(|error| Error::input(error.to_string()))?;
        let (seat, minds) = seat_minds(session, settings, &game)?;

        let keep_going = |Solving { valuing, done, states, .. }| {
            let (done, states) = ((usize::from(valuing) * states + done) as u64, states as u64);
            session.notify(Event::Stage { name: "solving", done, total: 2 * states });
            let doing = if valuing { "valuing" } else { "listing" };
            session.notify(Event::Status(&format!("{doing} {} states", count(states))));
            !session.stop.requested()
        };
        let solver = solver.side(seat).max_states(max_states).watch(&keep_going);
        let unsolved = |error| session.stop.unsolved(error, "--max-states");
        let best = (settings.mind.is_some() && settings.against.is_none()).then(|| solver.solve([None; 2]));
        let best = best.transpose().map_err(unsolved)?;
        let episodes = if spec.last_tick.is_some() { TRIAL_EPISODES } else { 0 };
        let (solution, trial) =
            solver.solve_and_play(minds.each_ref().map(Option::as_ref), episodes).map_err(unsolved)?;
        Ok(SolveResult {
            game: spec.name.clone(),
            seat: spec.factions[seat].clone(),
            mind: settings.mind.clone(),
            against: settings.against.clone(),
            states: solution.states,
            exact: trial.cut_off == 0,
            cut_off_share: trial.cut_off as f64 / trial.episodes().max(1) as f64,
            value: rounded(solution.value),
            win: solution.chances.map(|[win, _]| rounded(win)),
            loss: solution.chances.map(|[_, loss]| rounded(loss)),
            game_value: best.map(|best| rounded(best.value)),
            exploitability: best.map(|best| rounded((best.value - solution.value).max(0.0))),
            value_with_cut_off: (trial.cut_off > 0).then(|| trial.value()),
            trial,
            sides: spec.factions.len(),
        })
    })
}

/// The faction that results are for, and each faction's mind.
fn seat_minds(
    session: &Session,
    settings: &SolveSettings,
    game: &AnyGame,
) -> Result<(usize, [Option<AnyMind>; 2])> {
    let registry = &session.registry.minds;
    let load =
        |name: &String| Result::Ok((name.clone(), registry.load(name, &Folder::default(), Some(game))?));
    let sides =
        [settings.mind.as_ref().map(load).transpose()?, settings.against.as_ref().map(load).transpose()?];
    let seat = match (&settings.seat, &sides[0]) {
        (Some(name), _) => misfit::named_seat(name, game)?,
        (None, Some(side)) => misfit::usual_seat(side, game),
        _ => 0,
    };
    let mut minds = [None, None];
    for (side, faction) in sides.iter().zip([seat, 1 - seat]) {
        let Some((name, mind)) = side else { continue };
        minds[faction] = registry.cast(&**mind, game, faction).map_err(|error| error.about(name))?.pop();
        misfit::check_seat(name, &**mind, game, faction)
            .map_err(|error| Error::input(format!("{error}; choose the seats with --seat")))?;
        session.warn(misfit::warnings(name, &**mind, game, faction));
    }
    Ok((seat, minds))
}
