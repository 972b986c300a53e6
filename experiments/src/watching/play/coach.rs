//! Advice for a human player (after Cunha, 2010). The coach sees only what the player sees, never the full state.

use super::Sighting;
use super::suspects::Suspects;
use crate::base::{Result, columns};
use hexgym_env::input::unknown;
use hexgym_env::{Action, Agent, AnyGame, Game, Mask, Mind, Rng, Seed, View};
use hexgym_minds::{AnyMind, Hints};
use std::collections::BTreeSet;

/// The two categories of advice that do not come from the hints.
const ENEMY: &str = "enemy";
const VALUES: &str = "values";
const MISTAKES_REVIEWED: usize = 5;
/// The smallest gap to the judge's best score that counts as a mistake. A smaller one would be displayed as 0.
const LEAST_COST: f64 = 0.0005;

pub(crate) struct Coach<'a> {
    game: &'a AnyGame,
    player: Agent,
    hints: Hints,
    suspects: Suspects,
    /// The mind whose opinion is asked, and its name.
    judge: Option<(String, AnyMind)>,
    rng: Rng,
    muted: BTreeSet<String>,
    /// The judge's score for each action at the current decision, and what kind of score it is.
    opinion: Option<(Scale, [f64; Mask::CAPACITY])>,
    mistakes: Vec<Mistake>,
    judged: usize,
}

#[derive(Clone, Copy)]
enum Scale {
    Value,
    /// The probability that the mind takes the action. It is used for a mind that has no action values.
    Chance,
    /// 1 for the action that the mind chose when asked. It is used for a mind with neither values nor probabilities.
    Choice,
}

struct Mistake {
    tick: u64,
    chosen: Action,
    best: Action,
    scale: Scale,
    cost: f64,
}

impl Scale {
    fn show(self, figure: f64) -> String {
        match self {
            Self::Value => format!("{figure:+.3}"),
            Self::Chance => format!("{:.0}%", 100.0 * figure),
            Self::Choice => if figure > 0.0 { "its choice" } else { "" }.to_owned(),
        }
    }
}

impl<'a> Coach<'a> {
    pub fn new(game: &'a AnyGame, player: Agent, hints: Hints, judge: Option<(String, AnyMind)>) -> Self {
        let (suspects, muted, rng) = (Suspects::default(), BTreeSet::new(), Seed::new(0).rng());
        Self {
            game,
            player,
            hints,
            suspects,
            judge,
            rng,
            muted,
            opinion: None,
            mistakes: Vec::new(),
            judged: 0,
        }
    }

    pub fn categories(&self) -> Vec<&str> {
        self.hints.categories().iter().map(String::as_str).chain([ENEMY, VALUES]).collect()
    }

    /// Switches a category, or `all`, off or on.
    pub fn mute(&mut self, category: &str, muted: bool) -> Result<()> {
        let known = self.categories();
        let chosen: Vec<String> = known
            .iter()
            .filter(|&&name| category == "all" || name == category)
            .map(|&name| name.to_owned())
            .collect();
        if chosen.is_empty() {
            return Err(unknown("category", category, known.into_iter().chain(["all"])).into());
        }
        self.muted.retain(|name| !chosen.contains(name));
        self.muted.extend(chosen.into_iter().filter(|_| muted));
        Ok(())
    }

    /// Notes the actions of the enemies in sight: those under way, and the `choices` made at that moment.
    pub fn observe(&mut self, sighting: &Sighting, choices: impl Iterator<Item = (Agent, Action)>) {
        let under_way = sighting.figures.iter().filter_map(|(&agent, figure)| Some((agent, figure.doing?)));
        for (agent, action) in
            choices.filter(|(agent, _)| sighting.figures.contains_key(agent)).chain(under_way)
        {
            if self.is_suspect(sighting, agent) {
                self.suspects.note(self.game.spec(), agent, action);
            }
        }
    }

    /// Whether `agent` is an enemy whose body the player is not shown.
    fn is_suspect(&self, sighting: &Sighting, agent: Agent) -> bool {
        let faction = |agent: Agent| self.game.spec().agents[agent].faction;
        let team = |agent| sighting.stage.map_or(faction(agent), |stage| stage.team(faction(agent)));
        team(agent) != team(self.player)
            && !(sighting.has_army && sighting.stage.is_some())
            && sighting.stage.is_none_or(|stage| stage.regard(self.player, agent).is_none())
    }

    /// Each piece of advice for a decision, with its category.
    pub fn advise(&mut self, view: &dyn View, sighting: &Sighting) -> Vec<[String; 2]> {
        self.observe(sighting, std::iter::empty());
        self.opinion = self.judge.as_mut().map(|(_, judge)| {
            let (mut figures, count) =
                ([0.0; Mask::CAPACITY], self.game.spec().role_of(self.player).actions.len());
            if judge.values(view, &mut figures[..count]) {
                (Scale::Value, figures)
            } else if judge.chances(view, &mut figures[..count]) {
                (Scale::Chance, figures)
            } else {
                Mask::EMPTY.with(judge.act(view, &mut self.rng), true).share_evenly(&mut figures);
                (Scale::Choice, figures)
            }
        });
        let hints = self.hints.give(view, |category| !self.muted.contains(category));
        let mut advice: Vec<[String; 2]> = hints.into_iter().map(|hint| hint.map(str::to_owned)).collect();
        for &agent in sighting.figures.keys().filter(|_| !self.muted.contains(ENEMY)) {
            let label = Sighting::label(self.game, self.player, agent);
            let news = self.suspects.news(self.game.spec(), agent);
            advice.extend(news.map(|news| [ENEMY.to_owned(), format!("{label} {news}")]));
        }
        advice
    }

    /// The judge's score for `action` at the decision last passed to [`advise`](Self::advise), as text.
    pub fn worth(&self, action: Action) -> Option<String> {
        self.opinion
            .filter(|_| !self.muted.contains(VALUES))
            .map(|(scale, figures)| scale.show(figures[action]))
    }

    /// Records the player's choice at that decision as a mistake if the judge scored another action higher.
    pub fn judge(&mut self, tick: u64, legal: Mask, chosen: Action) {
        let Some((scale, figures)) = self.opinion else { return };
        let best = legal.iter().max_by(|&a, &b| figures[a].total_cmp(&figures[b])).unwrap_or(chosen);
        let cost = figures[best] - figures[chosen];
        self.judged += 1;
        self.mistakes.extend((cost >= LEAST_COST).then_some(Mistake { tick, chosen, best, scale, cost }));
    }

    /// A review of the player's costliest mistakes.
    pub fn review(&mut self) -> String {
        let Some((name, _)) = &self.judge else {
            return "For each action's value and a review, name a mind with --coach.".to_owned();
        };
        // Action values are more informative than probabilities, so mistakes measured in them come first.
        self.mistakes.sort_by(|a, b| (a.scale as u8).cmp(&(b.scale as u8)).then(b.cost.total_cmp(&a.cost)));
        let actions = &self.game.spec().role_of(self.player).actions;
        let rows = columns(self.mistakes.iter().take(MISTAKES_REVIEWED).map(|mistake| {
            let Mistake { tick, chosen, best, scale, cost } = *mistake;
            let by = match scale {
                Scale::Value => format!("is worth {cost:.3} more"),
                Scale::Chance => format!("is likelier by {}", scale.show(cost)),
                Scale::Choice => "was its choice".to_owned(),
            };
            let (chosen, best) = (&actions[chosen], &actions[best]);
            [format!("tick {tick}"), format!("you chose {chosen}"), format!("{best} {by}")]
        }));
        let (mistakes, choices) = (self.mistakes.len(), self.judged);
        format!("Review: {name} found a better action at {mistakes} of your {choices} choices.\n{rows}")
    }
}
