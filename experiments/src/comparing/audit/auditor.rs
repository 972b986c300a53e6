//! What both kinds of audit do: load the game, play matches in it, and train minds for it.

use super::folder::{AuditFolder, TRAINED};
use super::{AuditSettings, MatchResult};
use crate::base::{Error, Event, Result, Session, changes, check_range, identity};
use crate::running::{MOST_EPISODES, Point, saving, seed_folder, train_file};
use crate::watching::GameFiles;
use hexgym_env::gym::Tally;
use hexgym_env::input::{self, Folder};
use hexgym_env::{AnyGame, Game, Seed};
use hexgym_minds::{AnyMind, Side};
use hexgym_trainers::evaluate;

/// The decisions, of all sides, that the default budget amounts to in a battle and in any other game.
const BUDGET_DECISIONS: [f64; 2] = [25e6, 100e6];
/// The same for one match.
const MATCH_DECISIONS: f64 = 0.7e6;
/// A smaller budget would leave some trainer without a round.
const LEAST_BUDGET: u64 = 100;

/// A mind to train: the name of its folder, its share of the budget, and its `[trainer]` table.
pub(super) struct Attempt {
    pub name: String,
    pub share: f64,
    pub trainer: toml::Table,
}

/// A mind that the audit has trained.
pub(super) struct Trained {
    /// The path of its file, and the mind itself.
    pub side: Side,
    pub episodes: u64,
    /// Its evaluation at the end of training.
    pub last: Point,
}

pub(super) struct Auditor<'a> {
    pub session: &'a Session,
    pub settings: &'a AuditSettings,
    pub game: AnyGame,
    pub game_files: GameFiles,
    /// Records the files and programs that the audit depends on.
    pub inputs: Folder,
    pub budget: u64,
    pub episodes: u64,
}

impl<'a> Auditor<'a> {
    pub fn new(session: &'a Session, settings: &'a AuditSettings) -> Result<Self> {
        let inputs = Folder::default();
        let (game_files, game) = GameFiles::load(&session.registry, &settings.game, &settings.set, &inputs)?;
        session.warn(inputs.warnings());
        if game.spec().factions.len() == 1 {
            return Err(Error::input(format!(
                "{} has one side, so nobody can exploit it; try `hexgym solve`",
                settings.game
            )));
        }
        let mut auditor = Self { session, settings, game, game_files, inputs, budget: 0, episodes: 20 };
        // The defaults follow from how long the game is, and not from the mind, so that audits of two minds compare.
        let usual = auditor.load(&auditor.game.spec().roles[0].default_mind)?;
        let length =
            auditor.tally(&auditor.lineup(0, &usual, &usual)?, 0, Seed::new(0))?.decisions as f64 / 20.0;
        let decisions = BUDGET_DECISIONS[usize::from(!auditor.is_battle())];
        auditor.budget = settings.budget.unwrap_or(round((decisions / length).clamp(1000.0, 2e6)));
        auditor.episodes =
            settings.episodes.unwrap_or(round((MATCH_DECISIONS / length).clamp(100.0, 10_000.0)));
        check_range("budget", auditor.budget, LEAST_BUDGET..=MOST_EPISODES)?;
        check_range("episodes", auditor.episodes, 1..=MOST_EPISODES)?;
        check_range("seed", settings.seed, 0..=i64::MAX as u64)?;
        Ok(auditor)
    }

    pub fn is_battle(&self) -> bool {
        self.game.spec().briefing.is_some()
    }

    pub fn is_combat(&self) -> bool {
        !self.game.spec().bodies.is_empty()
    }

    pub fn load(&self, name: &str) -> Result<Side> {
        Ok((name.to_owned(), self.session.registry.minds.load(name, &self.inputs, Some(&self.game))?))
    }

    /// Claims the folder. Every mind that the user named must have been loaded.
    pub fn claim(&self, mind: Option<&str>) -> Result<AuditFolder> {
        let AuditSettings { game, seed, seat, against, set, out, .. } = self.settings;
        let (changes, inputs) =
            (changes::alone(set, &self.inputs, &["body"])?, identity::of_inputs(&self.inputs));
        let counts = [self.budget, self.episodes, *seed];
        let question =
            serde_json::json!([game, mind, counts, seat, against, changes::sorted(&changes), inputs]);
        AuditFolder::claim(out.as_deref(), identity::hex(question.to_string()))
    }

    pub fn seed(&self, purpose: &str) -> Seed {
        Seed::new(self.settings.seed).named("audit").named(purpose)
    }

    /// `own` in the faction `seat`, and `others` in every other.
    pub fn sides(&self, seat: usize, own: &Side, others: &Side) -> Vec<Side> {
        (0..self.game.spec().factions.len())
            .map(|faction| if faction == seat { own } else { others }.clone())
            .collect()
    }

    pub fn lineup(&self, seat: usize, own: &Side, others: &Side) -> input::Result<Vec<AnyMind>> {
        self.session.registry.minds.lineup(&self.game, &self.sides(seat, own, others))
    }

    pub fn tally(&self, lineup: &[AnyMind], faction: usize, seed: Seed) -> Result<Tally> {
        let tally = evaluate(&self.game, lineup, faction, seed, 0..self.episodes, &|played| {
            self.session.advance(played)
        });
        tally.ok_or_else(|| self.session.stop.interrupted())
    }

    /// The results of `own` in `seat` against `others`.
    pub fn play(&self, seat: usize, own: &Side, others: &Side) -> Result<MatchResult> {
        let tally = self.tally(&self.lineup(seat, own, others)?, seat, self.seed("matches"))?;
        Ok(MatchResult::new(&others.0, &tally))
    }

    /// Trains a mind in `seat` against `opponent`, as an ordinary experiment in the audit's folder, which can resume.
    pub fn train(
        &self,
        folder: &AuditFolder,
        attempt: &Attempt,
        seat: usize,
        opponent: &str,
    ) -> Result<Trained> {
        let (AuditSettings { game, seed, set, .. }, mut trainer) = (self.settings, attempt.trainer.clone());
        let (episodes, matches, seed) =
            ((attempt.share * self.budget as f64) as i64, self.episodes as i64, *seed as i64);
        // A cut-off already counts as a loss. A draw by the clock must too, or hiding would pay.
        trainer.extend(self.is_battle().then(|| ("tie".to_owned(), (-1).into())));
        let (game, seat) = (game.as_str(), self.game.spec().factions[seat].as_str());
        let keys = toml::toml! {
            game = game
            seat = seat
            opponent = opponent
            episodes = episodes
            seed = seed
            trainer = trainer
            evaluation = { every = episodes, episodes = matches }
        };
        let mut file = changes::alone(set, &Folder::default(), &["body"])?;
        keys.iter().try_for_each(|(key, value)| file.set(key, &value.to_string(), "the audit"))?;

        // The audit has given its own warnings, and shows one bar for each mind that it trains.
        let (mut quiet, session, stage) = (self.session.clone(), self.session.clone(), attempt.name.clone());
        quiet.observe(move |event| match event {
            Event::Stage { done, total, .. } => session.notify(Event::Stage { name: &stage, done, total }),
            Event::Advanced(_) => session.notify(event),
            _ => {}
        });
        let out = folder.path.join(TRAINED).join(&attempt.name);
        let last = train_file(&quiet, file, &out)?.curves.concat().pop().expect("a finished run has a curve");
        let path = saving::mind_in(&seed_folder(&out, 0)).expect("a finished run has a mind");
        Ok(Trained { side: self.load(&path.to_string_lossy())?, episodes: episodes as u64, last })
    }
}

/// Rounds down to two significant digits.
fn round(count: f64) -> u64 {
    let unit = 10u64.pow((count as u64).ilog10().saturating_sub(1));
    count as u64 / unit * unit
}
