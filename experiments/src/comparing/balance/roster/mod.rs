//! Balancing a roster: which armies a budget buys in equilibrium, and what change brings every body into them.

mod armies;
mod equilibrium;
mod field;
mod ladder;
mod model;
mod numbers;
mod opinions;
mod prices;
mod section;

use super::{BalanceResult, BalanceSettings, Play, Tunable, changed, changes_in, claim};
use crate::base::{Error, Result, Session, check_range};
use crate::running::MOST_EPISODES;
use armies::MOST_MEMBERS;
use equilibrium::{Equilibrium, Usage};
use field::Field;
use hexgym_env::Seed;
use hexgym_env::input::Node;
use hexgym_minds::Side;
use ladder::Ladder;
use prices::PriceSearch;

const USUAL_EPISODES: u64 = 800;
const USUAL_PRICE_TRIES: usize = 200;

/// What a search of armies found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RosterVerdict {
    /// The bodies that take too much of what the equilibrium spends.
    pub dominant: Vec<String>,
    /// The bodies that are in none of its armies.
    pub never_picked: Vec<String>,
    /// The smallest change found that mends that: each key, such as `body.archer.price`, with its old and new number.
    pub changes: Vec<(String, i64, i64)>,
    /// Whether, after any changes and on fresh episodes, every body is picked and none dominates.
    pub is_balanced: bool,
    /// How many sets of prices or numbers the search played.
    pub tries: usize,
}

/// One call's settings, with the mind that plays every army.
struct Roster<'a> {
    session: &'a Session,
    settings: &'a BalanceSettings,
    /// The changes that `--set` makes.
    file: &'a Node,
    budget: u32,
    mind: Side,
    seed: Seed,
    episodes: u64,
}

/// An equilibrium, with the prices that it is under.
struct Solved {
    prices: Vec<u32>,
    equilibrium: Equilibrium,
}

impl Solved {
    fn usage(&self) -> Vec<Usage> {
        self.equilibrium.usage(&self.prices)
    }

    fn is_sound(&self) -> bool {
        self.usage().into_iter().all(Usage::is_sound)
    }
}

/// A change that a search chose, with its equilibrium on fresh episodes.
struct Mended {
    changes: Vec<(String, i64, i64)>,
    solved: Solved,
    tries: usize,
}

pub(super) fn balance(
    session: &Session,
    settings: &BalanceSettings,
    file: &Node,
    budget: u32,
) -> Result<BalanceResult> {
    let name = match &settings.play {
        None | Some(Play::Trained { .. }) => "veteran",
        Some(Play::Mind(name)) => name.as_str(),
        Some(_) => {
            return Err(Error::input(
                "any army may meet any other, so one mind plays them all; give one --mind",
            ));
        }
    };
    let (episodes, field) =
        (settings.episodes.unwrap_or(USUAL_EPISODES), Field::new(&settings.subjects, file, budget)?);
    check_range("episodes", episodes, 16..=MOST_EPISODES)?;
    let (tunables, mind) =
        (settings.tunables_of(&field.bodies)?, session.registry.minds.load(name, file.folder(), None)?);
    let roster = Roster {
        session,
        settings,
        file,
        budget,
        mind: (name.to_owned(), mind),
        seed: Seed::new(settings.seed),
        episodes,
    };
    let page = claim(session, settings, &settings.play(false)?, episodes, file)?;
    session.warn(&field.warnings);

    session.begin("armies", 1);
    let mut ladder = roster.ladder(&field, roster.seed);
    let (before, total) = (roster.solve(&field, &mut ladder)?, ladder.total());
    session.warn(
        (2 * total.draws > total.episodes())
            .then_some("most battles were drawn, so the equilibrium says little about strength"),
    );
    let mended = match (before.is_sound(), tunables.is_empty()) {
        (true, _) => None,
        (false, true) => Some(roster.mend_prices(&field, &mut ladder)?),
        (false, false) => Some(roster.mend_numbers(&tunables, &before)?),
    };
    let is_named = matches!(settings.play, Some(Play::Mind(_)));
    let opinions = if is_named {
        Vec::new()
    } else {
        roster.opinions(&field, &before.equilibrium, total.decisions / total.episodes().max(1))?
    };

    let (names, usage) = (field.names(), before.usage());
    let named = |test: fn(Usage) -> bool| {
        names.iter().zip(&usage).filter(|(_, usage)| test(**usage)).map(|(name, _)| name.clone()).collect()
    };
    let verdict = RosterVerdict {
        dominant: named(Usage::dominates),
        never_picked: named(Usage::is_never_picked),
        changes: mended.as_ref().map(|mended| mended.changes.clone()).unwrap_or_default(),
        is_balanced: mended.as_ref().is_none_or(|mended| mended.solved.is_sound()),
        tries: mended.as_ref().map_or(0, |mended| mended.tries),
    };
    let disagreement = section::disagreement(&names, name, &before, &opinions);
    let mut section = section::section(&roster, &names, &verdict, &before, mended.as_ref());
    section::add_opinions(&mut section, &names, &before.prices, &opinions, disagreement.as_deref());
    page.map(|page| page.write(std::slice::from_ref(&section))).transpose()?;
    Ok(BalanceResult {
        verdicts: Vec::new(),
        tuning: None,
        opinions: Vec::new(),
        disagreement,
        roster: Some(verdict),
        section,
    })
}

impl Roster<'_> {
    fn load(&self, name: &str) -> Result<Side> {
        Ok((name.to_owned(), self.session.registry.minds.load(name, self.file.folder(), None)?))
    }

    fn ladder<'b>(&'b self, field: &'b Field, seed: Seed) -> Ladder<'b> {
        Ladder::new(self.session, field, &self.mind, seed, self.episodes)
    }

    fn solve(&self, field: &Field, ladder: &mut Ladder) -> Result<Solved> {
        let prices = field.prices();
        let armies = armies::within(self.budget, &prices).expect("a field has checked its prices");
        Ok(Solved { equilibrium: ladder.solve(&armies)?, prices })
    }

    fn mend_prices<'b>(&'b self, field: &'b Field, ladder: &mut Ladder<'b>) -> Result<Mended> {
        let (start, room) =
            (field.prices(), (1..=MOST_MEMBERS).rfind(|&size| field.has_room_for(size)).unwrap_or(1));
        let search = PriceSearch {
            session: self.session,
            start: start.clone(),
            budget: self.budget,
            least_price: self.budget / (room + 1) + 1,
            seed: self.seed.named("prices"),
            most_tries: self.settings.tries.map_or(USUAL_PRICE_TRIES, usize::from),
        };
        let prices::Repriced { prices, equilibrium, tries } =
            search.run(ladder, |seed| self.ladder(field, seed))?;
        let change = |(name, (&from, &to)): (String, (&u32, &u32))| {
            (from != to).then(|| (format!("body.{name}.price"), from.into(), to.into()))
        };
        let changes = field.names().into_iter().zip(start.iter().zip(&prices)).filter_map(change).collect();
        Ok(Mended { changes, solved: Solved { prices, equilibrium }, tries })
    }
}
