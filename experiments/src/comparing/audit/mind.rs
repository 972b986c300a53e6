//! The audit of a mind: a panel of fixed opponents, exploiters that train against it, and the worst case among them.

use super::auditor::{Attempt, Auditor, Trained};
use super::folder::{AuditFolder, REPLAY};
use super::{AuditFinding, AuditSettings, MatchResult};
use crate::base::{Error, Result, Session, misfit, store};
use crate::running::{SolveSettings, solve};
use crate::watching::Recorder;
use hexgym_env::Game;
use hexgym_env::gym::{Tally, play};
use hexgym_minds::Side;
use hexgym_trainers::{SCRIPTS, Solver};
use serde::Serialize;

/// The built-in trained minds, which join the panel in games that they can play.
const TRAINED: [&str; 5] = ["champion", "ppo-duel", "ppo-3v3", "ppo-10v10", "master"];
/// A mind stalls if it draws more than this share of its fights against one opponent.
const STALLING: f64 = 0.1;
/// A mind is called exploitable if an exploiter gains more than this over the game's value, or over 0 if that is unknown.
const EXPLOITABLE: f64 = 0.3;

/// What [`audit_mind`] found. It serialises to what `hexgym audit GAME MIND --json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MindAudit {
    /// The game's own name.
    pub game: String,
    /// The mind, as it was named.
    pub mind: String,
    /// The faction that it played.
    pub seat: String,
    /// The episodes that the exploiters trained for in all.
    pub budget: u64,
    /// The mind's results against each fixed opponent.
    pub panel: Vec<MatchResult>,
    /// The exploiter that did best.
    pub exploiter: Exploiter,
    /// The opponent against which the mind has its lowest value.
    pub worst: WorstCase,
    /// The game's value minus the mind's value against a best response, if the solver gives it exactly.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exploitability: Option<f64>,
    /// The equilibrium's value for the mind's seat, where `exploitability` is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub game_value: Option<f64>,
    /// Where there is no exact figure, why not, and that a best response may do better than the exploiter.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caveat: Option<String>,
    /// The mind's faults.
    pub findings: Vec<AuditFinding>,
    /// The audit's folder.
    pub out: String,
}

/// A mind that was trained to beat the audited one.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Exploiter {
    /// The path of its file.
    pub mind: String,
    /// The faction that it plays. The audited mind plays every other.
    pub seat: String,
    /// How it was trained, which is also the name of its folder.
    pub method: String,
    /// The episodes that it trained for.
    pub episodes: u64,
    /// Its own results against the audited mind, on episodes that had no part in choosing it.
    #[serde(flatten)]
    pub result: MatchResult,
}

/// The audited mind's results against its worst opponent, on episodes that had no part in choosing that opponent.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct WorstCase {
    /// The results.
    #[serde(flatten)]
    pub result: MatchResult,
    /// The path of a replay: the first of those episodes that the mind lost, or failing that, drew.
    pub replay: String,
}

/// Looks for the opponents that `mind` does worst against, as `hexgym audit GAME MIND` does.
pub fn audit_mind(session: &Session, settings: &AuditSettings, mind: &str) -> Result<MindAudit> {
    session.run(|session| {
        let auditor = Auditor::new(session, settings)?;
        let subject = Subject::new(&auditor, mind)?;
        let (opponents, spec) = (subject.panel()?, auditor.game.spec());
        let folder = auditor.claim(Some(mind))?;

        session.begin("panel", auditor.episodes * opponents.len() as u64);
        let meet = |opponent| auditor.play(subject.seat, &subject.mind, opponent);
        let panel = opponents.iter().map(meet).collect::<Result<Vec<_>>>()?;
        let exact = subject.solve()?;
        let (method, trained) = subject.best_exploiter(&folder)?;

        session.begin("scoring", 3 * auditor.episodes);
        let result = auditor.play(subject.enemy, &trained.side, &subject.mind)?;
        let (path, seat) = (trained.side.0.clone(), spec.factions[subject.enemy].clone());
        let exploiter = Exploiter { mind: path, seat, method, episodes: trained.episodes, result };
        // The mind's value is the negative of the exploiter's only in a zero-sum game of two.
        let exploited = auditor.sides(subject.enemy, &trained.side, &subject.mind);
        let lineup = session.registry.minds.lineup(&auditor.game, &exploited)?;
        let against_exploiter = auditor.tally(&lineup, subject.seat, auditor.seed("matches"))?.value();
        let lowest = opponents.iter().zip(&panel).min_by(|a, b| a.1.value.total_cmp(&b.1.value));
        let worst = match lowest.filter(|(_, result)| result.value < against_exploiter) {
            Some((opponent, _)) => subject.worst_case(
                &folder,
                &opponent.0,
                &auditor.sides(subject.seat, &subject.mind, opponent),
            ),
            None => subject.worst_case(&folder, "exploiter", &exploited),
        }?;
        let mut audit = MindAudit {
            game: spec.name.clone(),
            mind: mind.to_owned(),
            seat: spec.factions[subject.seat].clone(),
            budget: auditor.budget,
            panel,
            exploiter,
            worst,
            exploitability: exact.as_ref().ok().map(|exact| exact.exploitability),
            game_value: exact.as_ref().ok().map(|exact| exact.game_value),
            caveat: exact.err().map(|cause| {
                format!(
                    "A best response may do better than this exploiter. There is no exact figure: {cause}."
                )
            }),
            findings: Vec::new(),
            out: folder.path.display().to_string(),
        };
        audit.findings = findings(&audit, auditor.is_combat());
        folder.record(&audit)?;
        Ok(audit)
    })
}

struct Exact {
    game_value: f64,
    exploitability: f64,
}

/// The audited mind in its seat. An exploiter plays the faction `enemy`, and the mind then plays all the others.
struct Subject<'a> {
    auditor: &'a Auditor<'a>,
    mind: Side,
    seat: usize,
    enemy: usize,
}

impl<'a> Subject<'a> {
    fn new(auditor @ Auditor { game, session, settings, .. }: &'a Auditor<'a>, name: &str) -> Result<Self> {
        let mind = auditor.load(name)?;
        let seat = misfit::seat(settings.seat.as_deref(), &mind, game)?;
        session.registry.minds.cast(&*mind.1, game, seat).map_err(|error| error.about(name))?;
        misfit::check_seat(name, &*mind.1, game, seat)?;
        session.warn(misfit::warnings(name, &*mind.1, game, seat));
        let enemy = game.spec().enemy_of(seat).ok_or_else(|| Error::input("the mind's seat has no enemy"))?;
        Ok(Self { auditor, mind, seat, enemy })
    }

    /// Whether `side` can play the enemy as its author meant.
    fn fits_enemy(&self, side @ (name, mind): &Side) -> bool {
        let Self { auditor, seat, enemy, .. } = *self;
        auditor.lineup(seat, &self.mind, side).is_ok()
            && misfit::check_seat(name, &**mind, &auditor.game, enemy).is_ok()
            && misfit::doubts(&**mind, &auditor.game, enemy).is_empty()
    }

    fn panel(&self) -> Result<Vec<Side>> {
        let Self { auditor, seat, mind, enemy } = self;
        let scripts = SCRIPTS.iter().filter_map(|(name, _)| auditor.load(name).ok());
        let mut panel: Vec<Side> =
            scripts.filter(|script| auditor.lineup(*seat, mind, script).is_ok()).collect();
        let trained =
            TRAINED.iter().filter(|name| **name != mind.0).filter_map(|name| auditor.load(name).ok());
        panel.extend(trained.filter(|side| self.fits_enemy(side)));
        for name in &auditor.settings.against {
            let side = auditor.load(name)?;
            auditor.lineup(*seat, mind, &side)?;
            misfit::check_seat(name, &*side.1, &auditor.game, *enemy)?;
            auditor.session.warn(misfit::warnings(name, &*side.1, &auditor.game, *enemy));
            panel.extend(panel.iter().all(|(known, _)| known != name).then_some(side));
        }
        Ok(panel)
    }

    /// The solver's figures, or the reason why it has none.
    fn solve(&self) -> Result<std::result::Result<Exact, String>> {
        let Auditor { session, settings, game, .. } = self.auditor;
        if let Err(cause) = Solver::new(game) {
            return Ok(Err(cause.to_string()));
        }
        let mut question = SolveSettings::new(&settings.game);
        question.mind = Some(self.mind.0.clone());
        question.seat = Some(game.spec().factions[self.seat].clone());
        question.set.clone_from(&settings.set);
        Ok(match solve(&session.without_warnings(), &question) {
            Err(Error::Input(cause)) => {
                let advice = ["; raise it with --max-states", ", so it is solved only against a given mind"];
                Err(advice.iter().fold(cause.to_string(), |cause, advice| cause.replace(advice, "")))
            }
            result => {
                let result = result?;
                let exact = result.game_value.zip(result.exploitability).filter(|_| result.exact);
                exact
                    .map(|(game_value, exploitability)| Exact { game_value, exploitability })
                    .ok_or_else(|| "some episodes reach the time limit, which the solver ignores".to_owned())
            }
        })
    }

    /// Different trainers find different weaknesses, so the budget is shared among several.
    fn attempts(&self) -> Vec<Attempt> {
        let (game, (name, mind)) = (&self.auditor.game, &self.mind);
        let attempt = |name: &str, share, trainer| Attempt { name: name.to_owned(), share, trainer };
        let is_small = Solver::new(game).is_ok();
        // A duel's weaknesses lie in exact counts, and behind actions that seem bad at first.
        let mut thorough =
            toml::toml! { kind = "ppo" one_hot = 32 lambda = 0.3 barrier = 0.2 tremble = 0.05 epochs = 1 };
        // Exploiting them often takes patience, which the game's own discount would punish.
        thorough.extend(self.auditor.is_combat().then(|| ("discount".to_owned(), 0.9995.into())));
        let mut attempts = vec![attempt(
            "ppo",
            3.0,
            if is_small {
                thorough
            } else {
                toml::toml! { kind = "ppo" }
            },
        )];
        if is_small {
            attempts.push(attempt("q-learning", 7.0, toml::toml! { kind = "q-learning" }));
        } else if self.auditor.is_battle() {
            attempts.push(attempt("genetic", 1.0, toml::toml! { kind = "genetic" }));
            // A new exploiter may never catch up with a strong mind, but a copy of that mind starts level with it.
            if mind.file().is_some()
                && mind.role(game.spec()).unwrap_or(0) == 0
                && self.fits_enemy(&self.mind)
            {
                let name = name.as_str();
                attempts.push(attempt("ppo-from-the-mind", 2.0, toml::toml! { kind = "ppo" start = name }));
            }
        }
        let total: f64 = attempts.iter().map(|attempt| attempt.share).sum();
        attempts.iter_mut().for_each(|attempt| attempt.share /= total);
        attempts
    }

    fn best_exploiter(&self, folder: &AuditFolder) -> Result<(String, Trained)> {
        let train = |attempt: Attempt| {
            let trained = self.auditor.train(folder, &attempt, self.enemy, &self.mind.0)?;
            Ok((attempt.name, trained))
        };
        let all = self.attempts().into_iter().map(train).collect::<Result<Vec<_>>>()?;
        // In a combat a draw counts as a loss, so the exploiter that wins most is chosen.
        let stall = self.auditor.game.spec().stall;
        let merit = |Trained { last, .. }: &Trained| last.value + stall * last.draws as f64 / last.played();
        Ok(all
            .into_iter()
            .max_by(|a, b| merit(&a.1).total_cmp(&merit(&b.1)))
            .expect("there is always an attempt"))
    }

    fn worst_case(&self, folder: &AuditFolder, opponent: &str, sides: &[Side]) -> Result<WorstCase> {
        let Auditor { session, game, game_files, episodes, .. } = self.auditor;
        let (lineup, seed) = (session.registry.minds.lineup(game, sides)?, self.auditor.seed("worst case"));
        let tally = self.auditor.tally(&lineup, self.seat, seed)?;
        let is_as_bad =
            |one: Tally| if tally.losses > 0 { one.losses > 0 } else { one.draws >= tally.draws.min(1) };
        let mut minds = lineup.clone();
        let is_wanted = |&episode: &u64| {
            session.stop.requested()
                || is_as_bad(play(game, &mut minds, self.seat, seed, episode..episode + 1))
        };
        let episode = (0..*episodes).find(is_wanted).unwrap_or(0);
        session.stop.check()?;
        let names = sides.iter().map(|(name, _)| name.clone()).collect();
        let replay =
            Recorder::start(game, game_files, names, seed.child(episode)).play_out(&mut lineup.clone());
        let path = folder.path.join(REPLAY);
        store::write(&path, replay.text())?;
        Ok(WorstCase { result: MatchResult::new(opponent, &tally), replay: path.display().to_string() })
    }
}

fn findings(
    MindAudit { panel, exploiter, game_value, exploitability, .. }: &MindAudit,
    is_combat: bool,
) -> Vec<AuditFinding> {
    let (mut findings, even) = (Vec::new(), game_value.unwrap_or(0.0));
    let mut add = |kind, message| findings.push(AuditFinding { kind, message });
    for result @ MatchResult { opponent, draws, losses, .. } in panel {
        if is_combat && result.exceeds(*draws, STALLING) {
            add(
                "stalls",
                format!(
                    "It stalls against {opponent}: {} of their fights are drawn.",
                    result.percent(*draws)
                ),
            );
        }
        if result.bounds()[1] < even.min(0.0) && result.losses > result.wins {
            add("beaten", format!("It loses {} of its episodes to {opponent}.", result.percent(*losses)));
        }
    }
    let Exploiter { method, episodes, result, .. } = exploiter;
    // In a game that is not zero-sum, an exploiter can earn much by cooperating.
    let is_at_its_cost = is_combat || game_value.is_some() || result.wins > result.losses;
    if is_at_its_cost && result.bounds()[0] + even > EXPLOITABLE {
        let (wins, episodes) = (result.percent(result.wins), crate::base::count(*episodes));
        add(
            "exploitable",
            format!("After {episodes} episodes of training, {method} beats it in {wins} of episodes."),
        );
    } else if let Some(exact) = exploitability.filter(|&exact| exact > EXPLOITABLE) {
        add(
            "exploitable",
            format!("A best response gains {exact:.2} against it, though no exploiter clearly did."),
        );
    }
    findings
}
