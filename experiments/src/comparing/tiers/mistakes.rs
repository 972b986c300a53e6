//! Finds the mistakes that a mind could plausibly make, and measures what each costs.
//!
//! A mistake takes one action in place of another. It is plausible if the mind takes that action at other times, or if
//! it is an attack. Its cost is the wins that are lost each time that it is made.

use super::bench::{Bench, percent_won};
use crate::base::Result;
use hexgym_env::combat::SkillKind;
use hexgym_env::{Action, Game, Mind, Rng, View};
use hexgym_minds::{AnyMind, Mistake, Tier};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// Up to a level of 1, dearer and dearer mistakes come in, and the mind keeps at least half of its choices. From there
/// to this level, mistakes grow more frequent, and the dear ones most.
pub(super) const MOST_LEVEL: f64 = 2.0;
const USUAL_TOTAL: f64 = 0.5;
const MOST_TOTAL: f64 = 0.9;
/// An action or a chance for a mistake counts if it is in this share of the mind's decisions.
const LEAST_SHARE: f64 = 0.01;
/// A mistake stalls if, when it is made half the time, episodes grow this many times as long or this many more are cut off.
const STALLING_LENGTH: f64 = 2.0;
const STALLING_CUT_OFF: f64 = 0.01;

struct Measured {
    mistake: Mistake,
    /// The share of the mind's decisions in which it could be made.
    openings: f64,
    cost: f64,
}

/// The cheapest comes first.
pub(super) struct Mistakes(Vec<Measured>);

/// Counts, for each action that a mind chooses, how often each action was legal then.
#[derive(Clone)]
struct Watched {
    mind: AnyMind,
    counts: Arc<[Vec<AtomicU64>]>,
}

impl Mind for Watched {
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
        let action = self.mind.act(view, rng);
        view.legal().iter().for_each(|other| _ = self.counts[action][other].fetch_add(1, Ordering::Relaxed));
        action
    }

    fn reset(&mut self) {
        self.mind.reset();
    }
}

impl Mistakes {
    pub fn measure(bench: &Bench, own: &Tier) -> Result<Self> {
        let (spec, episodes) = (bench.game.spec(), bench.episodes / 5);
        let names = &spec.roles[0].actions;
        let counts: Arc<[Vec<AtomicU64>]> =
            names.iter().map(|_| names.iter().map(|_| AtomicU64::new(0)).collect()).collect();
        let mut lineup = bench.lineup(own)?;
        for agent in spec.members(bench.faction).filter(|&agent| spec.agents[agent].role == 0) {
            lineup[agent] = AnyMind::new(Watched { mind: lineup[agent].clone(), counts: counts.clone() });
        }
        let before = bench.play_lineup(&lineup, "costs", episodes)?;
        let count = |action: Action, other: Action| counts[action][other].load(Ordering::Relaxed) as f64;
        let decisions: f64 = (0..names.len()).map(|action| count(action, action)).sum();

        let skills = || spec.bodies.iter().flat_map(|body| &body.skills);
        let is_plausible = |action: Action| {
            let name = names[action].as_str();
            let is_attack = name.starts_with("attack_foe")
                || skills().any(|skill| skill.name == name && skill.kind == SkillKind::Attack);
            // A step in a set direction or a wait, out of its place, looks like no decision at all.
            let is_aimless =
                spec.briefing.is_some() && (name.starts_with("step_") || ["wait", "drop"].contains(&name));
            is_attack || (!is_aimless && count(action, action) >= LEAST_SHARE * decisions)
        };
        let every = (0..names.len()).flat_map(|action| (0..names.len()).map(move |other| (action, other)));
        let pairs: Vec<_> = every
            .filter(|&(action, other)| {
                action != other && is_plausible(other) && count(action, other) > LEAST_SHARE * decisions
            })
            .collect();

        bench.session.begin("mistakes", pairs.len() as u64);
        let (mut measured, error) = (Vec::new(), 50.0 / (episodes as f64).sqrt());
        for (action, other) in pairs {
            let mistake = Mistake {
                instead_of: names[action].clone(),
                does: names[other].clone(),
                chance: USUAL_TOTAL,
            };
            let after = bench.play(&own.with(vec![mistake.clone()]), "costs", episodes)?;
            let (lost, openings) =
                (percent_won(&before) - percent_won(&after), count(action, other) / decisions);
            let stalls = after.ticks as f64 > STALLING_LENGTH * before.ticks as f64
                || after.cut_off as f64 > before.cut_off as f64 + STALLING_CUT_OFF * episodes as f64;
            // A change that loses nothing would only make the tier look erratic.
            measured.extend((!stalls && lost > error / 2.0).then(|| Measured {
                mistake,
                openings,
                cost: lost / openings,
            }));
            bench.session.advance(1);
        }
        measured.sort_by(|one, other| one.cost.total_cmp(&other.cost));
        Ok(Self(measured))
    }

    /// Each mistake's chance at a level from 0 to [`MOST_LEVEL`]. It falls exponentially with the mistake's cost.
    fn chances(&self, level: f64) -> Vec<f64> {
        let middling = self.0.get(self.0.len() / 2).map_or(1.0, |measured| measured.cost);
        let heat = middling * level / (1.0 - level).max(0.0);
        let total = USUAL_TOTAL + (MOST_TOTAL - USUAL_TOTAL) * (level - 1.0).max(0.0);
        let weight = |measured: &Measured| libm::pow(measured.cost, 3.0 * (level - 1.0).max(0.0));
        let chance = |own: &Measured| {
            let rivals = self.0.iter().filter(|other| other.mistake.instead_of == own.mistake.instead_of);
            let share = weight(own) / rivals.map(weight).sum::<f64>();
            // Rounding down keeps the file readable, and the chances for one action within their total.
            (total * share * libm::exp(-own.cost / heat) * 1e6).floor() / 1e6
        };
        self.0.iter().map(chance).collect()
    }

    pub fn at(&self, level: f64) -> Vec<Mistake> {
        let made = self.0.iter().zip(self.chances(level)).filter(|(_, chance)| *chance > 0.0);
        made.map(|(measured, chance)| Mistake { chance, ..measured.mistake.clone() }).collect()
    }

    /// The share of decisions that would be mistakes in the positions that the mind itself meets, and the commonest.
    pub fn summary(&self, level: f64) -> (f64, Option<String>) {
        let shares: Vec<f64> = self
            .0
            .iter()
            .zip(self.chances(level))
            .map(|(measured, chance)| measured.openings * chance)
            .collect();
        let commonest = self
            .0
            .iter()
            .zip(&shares)
            .filter(|(_, share)| **share > 0.0)
            .max_by(|one, other| one.1.total_cmp(other.1));
        let words = commonest.map(|(Measured { mistake, .. }, _)| {
            format!("{} instead of {}", mistake.does, mistake.instead_of)
        });
        (shares.iter().sum::<f64>() + 0.0, words)
    }
}
