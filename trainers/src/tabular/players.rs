//! The tabular learners and their opponents, which choose the actions in episodes that run in lockstep.

use super::joint::Joint;
use super::pending::PendingDecisions;
use super::{Learner, TableRecipe};
use crate::task::fixed_minds;
use crate::{Player, Pool, Task};
use hexgym_env::gym::{Episode, Ledger, Position, Stakes, Tally, feedback};
use hexgym_env::lockstep::{Cast, LaneDecisions};
use hexgym_env::simd::LANES;
use hexgym_env::{Action, Agent, Game, Mind, Rng, Status};
use hexgym_minds::AnyMind;
use hexgym_minds::table::choices;

pub(super) struct TrainingPlayers {
    /// The learner, then the rival.
    pub learners: Vec<Learner>,
    /// The results of the learner's faction in finished episodes, since the driver last took them.
    pub tally: Tally,
    /// With a budget in steps, the episodes of `budget` that they stand for. Otherwise each episode's number says that.
    pub spent: Option<u64>,
    /// For each learner, the decisions whose reward and next state are not yet known.
    pending_decisions: Vec<PendingDecisions>,
    slots: Vec<Slot>,
    /// For each seating, a bit mask of the slots that are playing it, with one word per [`LANES`] slots.
    seated: Vec<Vec<u64>>,
    pool: Pool,
    budget: u64,
    /// Whether any opponent [listens](Mind::listens).
    listens: bool,
}

/// The state that belongs to one of the episodes in lockstep.
struct Slot {
    /// This slot's own copy of the task's seatings, since a mind may have memory.
    seatings: Vec<Vec<Player>>,
    seating: usize,
    /// For each learner and agent, the mind that the learner can defer to.
    fallbacks: Vec<Vec<Option<AnyMind>>>,
    /// An observer for each learner that learns from both sides' actions, as minimax-Q does.
    joints: Vec<Joint>,
    /// Each faction's total reward so far in this episode.
    earned: Vec<f64>,
}

/// The player's index in `learners`: 0 for the learner, and 1 for the rival.
#[inline(always)]
fn which(player: &Player) -> usize {
    usize::from(matches!(player, Player::Rival))
}

impl TrainingPlayers {
    pub fn new(game: &impl Game, task: &Task, recipes: &[TableRecipe]) -> Self {
        let (spec, slots) = (game.spec(), recipes[0].shared.lockstep);
        let ledger = |TableRecipe { shared, .. }: &TableRecipe| {
            let mut ledger = Ledger::new(game, shared.discount, shared.shaping as f32);
            ledger.set_stakes(Stakes { margin: shared.margin as f32, ..shared.endings.stakes() });
            ledger
        };
        let slot = |_| Slot {
            seatings: task.seatings.clone(),
            seating: 0,
            fallbacks: recipes
                .iter()
                .map(|recipe| recipe.deferral.as_ref().map_or(Vec::new(), |it| it.minds.clone()))
                .collect(),
            joints: (0..recipes.len())
                .filter(|&which| recipes[which].joint)
                .map(|which| Joint::new(which, ledger(&recipes[which])))
                .collect(),
            earned: vec![0.0; spec.factions.len()],
        };
        Self {
            learners: recipes.iter().map(|recipe| Learner::new(recipe, spec)).collect(),
            tally: Tally::default(),
            spent: None,
            pending_decisions: recipes
                .iter()
                .map(|recipe| PendingDecisions::new(ledger(recipe), slots, spec.agents.len()))
                .collect(),
            slots: (0..slots).map(slot).collect(),
            seated: vec![vec![0; slots.div_ceil(LANES)]; task.seatings.len()],
            pool: task.pool(),
            budget: task.episodes,
            listens: task.seatings.iter().flatten().filter_map(Player::fixed).any(Mind::listens),
        }
    }

    pub fn has_lane_form(&self) -> bool {
        let Slot { seatings, joints, .. } = &self.slots[0];
        joints.is_empty()
            && self.learners.iter().all(Learner::has_lane_form)
            && seatings.iter().flatten().filter_map(Player::fixed).all(Mind::is_memoryless)
    }

    #[inline(never)]
    fn show_both_sides<G: Game>(&mut self, game: &G, slot: usize, episode: &Episode<G::State>) {
        let Slot { seatings, seating, joints, .. } = &mut self.slots[slot];
        for joint in joints {
            let learner = &mut self.learners[joint.learner];
            let plays = [0, 1].map(|agent: Agent| {
                let player = &seatings[*seating][agent];
                player.fixed().is_none() && which(player) == joint.learner
            });
            let clock = self.pending_decisions[joint.learner].clock(slot, learner.decisions);
            joint.observe(game, episode, plays, clock, learner);
        }
    }
}

impl<G: Game> Cast<G> for TrainingPlayers {
    #[inline(always)]
    fn begin(&mut self, _game: &G, slot: usize, index: u64, rng: &mut Rng) {
        let Slot { seatings, seating, fallbacks, earned, .. } = &mut self.slots[slot];
        self.seated[*seating][slot / LANES] &= !(1 << (slot % LANES));
        if seatings.len() > 1 {
            *seating = self.pool.draw(rng);
        }
        self.seated[*seating][slot / LANES] |= 1 << (slot % LANES);
        for player in &mut seatings[*seating] {
            if let Player::Fixed(mind) = player {
                mind.reset();
            }
        }
        fallbacks.iter_mut().flatten().flatten().for_each(Mind::reset);
        earned.fill(0.0);
        for (learner, pending) in self.learners.iter_mut().zip(&mut self.pending_decisions) {
            pending.begin(slot, self.spent.unwrap_or(index) as f64 / self.budget as f64);
            learner.rule.begin(slot, pending.clock(slot, learner.decisions), rng);
        }
    }

    #[inline(always)]
    fn watch(&mut self, game: &G, slot: usize, episode: &Episode<G::State>) {
        if !self.slots[slot].joints.is_empty() {
            self.show_both_sides(game, slot, episode);
        }
    }

    #[inline(always)]
    fn act(&mut self, game: &G, slot: usize, agent: Agent, at: &Position<G::State>, rng: &mut Rng) -> Action {
        let (Slot { seatings, seating, fallbacks, .. }, view) =
            (&mut self.slots[slot], game.view(&at.state, agent));
        let which = match &mut seatings[*seating][agent] {
            Player::Fixed(mind) => return mind.act(&view, rng),
            player => which(player),
        };
        let (learner, pending) = (&mut self.learners[which], &mut self.pending_decisions[which]);
        let (mut now, closed) =
            (learner.situation(agent, &view), pending.ledger.slot(slot).reopen(game, at, agent));
        let mut advice = None;
        if let Some((deferral, Some(otherwise))) =
            learner.recipe.deferral.as_ref().zip(fallbacks[which].get_mut(agent))
        {
            let advised = otherwise.act(&view, rng);
            (now.legal, advice) =
                (choices(now.legal, advised, deferral.action), Some((deferral.action, advised)));
        }
        let moment = pending.moment(slot, agent, learner.decisions);
        let last = closed.map(|closed| pending.experience(&moment, closed.reward, closed.discount));
        let action = learner.rule.decide(&moment, last.as_ref(), now, rng);
        pending.note(&moment, now, action);
        learner.decisions += 1;
        advice.filter(|&(defer, _)| action == defer).map_or(action, |(_, advised)| advised)
    }

    fn act_in_lanes(&mut self, first: usize, agent: Agent, decisions: &mut LaneDecisions) {
        let mut learning = [0; 2];
        for (seating, seated) in self.slots[first].seatings.iter_mut().zip(&self.seated) {
            let seated = seated[first / LANES];
            match &mut seating[agent] {
                Player::Fixed(mind) => {
                    decisions.among(seated).iter_mut().for_each(|own| mind.act_together(own))
                }
                player => learning[which(player)] |= seated,
            }
        }
        for ((learner, pending), lanes) in
            self.learners.iter_mut().zip(&mut self.pending_decisions).zip(learning)
        {
            if let Some(mut own) = decisions.among(lanes) {
                learner.decide_in_lanes(pending, first, agent, &mut own);
            }
        }
    }

    #[inline(always)]
    fn earn(&mut self, game: &G, slot: usize, at: &Position<G::State>) {
        let Slot { seatings, seating, joints, earned, .. } = &mut self.slots[slot];
        if self.listens {
            feedback::pay(game, at, fixed_minds(&mut seatings[*seating]));
        }
        self.pending_decisions.iter_mut().for_each(|pending| pending.ledger.slot(slot).record(game, at));
        joints.iter_mut().for_each(|joint| joint.ledger.record(game, at));
        earned.iter_mut().zip(game.rewards(&at.state)).for_each(|(sum, &reward)| *sum += f64::from(reward));
    }

    /// Closes every learning agent's last transition.
    #[inline(always)]
    fn end(&mut self, game: &G, slot: usize, episode: &Episode<G::State>) {
        self.watch(game, slot, episode);
        if self.listens {
            let Slot { seatings, seating, .. } = &mut self.slots[slot];
            feedback::finish(game, episode.position(), fixed_minds(&mut seatings[*seating]));
        }
        let (end, earned) = (episode.position(), &self.slots[slot].earned);
        for (learner, pending) in self.learners.iter_mut().zip(&mut self.pending_decisions) {
            for place in 0..learner.recipe.agents.len() {
                let agent = learner.recipe.agents[place];
                let Some(closed) = pending.ledger.slot(slot).close(game, end, agent) else { continue };
                let moment = pending.moment(slot, agent, learner.decisions);
                let next_value = match end.status {
                    Status::CutOff => {
                        let agents = std::mem::take(&mut learner.recipe.agents);
                        let value = pending.ledger.value_at_cut_off(game, end, agent, &agents, |other| {
                            let situation = learner.situation(other, &game.view(&end.state, other));
                            learner.rule.value(situation, moment.clock)
                        });
                        learner.recipe.agents = agents;
                        value
                    }
                    _ => 0.0,
                };
                learner.rule.finish(
                    &moment,
                    &pending.experience(&moment, closed.reward, closed.discount),
                    next_value,
                );
            }
            learner.rule.end(slot, earned[learner.recipe.faction]);
        }
        let faction = self.learners[0].recipe.faction;
        self.tally.count(game, end, faction, earned[faction]);
    }
}
