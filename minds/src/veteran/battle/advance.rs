//! Where the veteran goes while no foe is in reach: to the objective, to a foe, or in search of one.
//!
//! The engine's moves, such as `close_in`, follow the cheapest path, which is nearly always right. If they bring no
//! progress for long, the veteran hunts foes instead, then explores with single steps, and then repeats this cycle.

use super::Decision;
use super::explorer::Explorer;
use super::mission::Aim;
use super::moment::{Ally, Foe};
use crate::veteran::Choice;
use hexgym_env::board::Hex;
use hexgym_env::combat::SkillKind;

/// How long each of the three stages lasts in the first round (one cycle through them), in units of the time to walk
/// across the map. Each later round is twice as long as the one before.
const USUAL_CROSSINGS: f32 = 1.5;
const HUNT_CROSSINGS: f32 = 0.5;
const EXPLORE_CROSSINGS: f32 = 5.0;
/// A run for the objective counts as blocked after this many steps that get no nearer.
const MOST_VAIN_STEPS: u32 = 4;
/// A short time, in steps. For example, it is how long the veteran waits in a delivery zone, and how long a
/// brief hunt lasts.
const SHORT_WHILE: f32 = 6.0;

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    Usual,
    Hunt,
    Explore,
}

/// What the veteran remembers about its movement. Times are in ticks of its own clock.
#[derive(Clone, Default)]
pub(super) struct Errand {
    stage: Stage,
    /// The time without progress in this stage. Attacking, healing an ally and nearing the objective are progress.
    quiet: f32,
    round: u32,
    nearest_to_objective: Option<f32>,
    /// The veteran's score and whether it carries a flag. A change in either means that it has a new objective.
    winnings: (f32, bool),
    /// How long the veteran has stood in the objective without seeing a foe there.
    waited: f32,
    /// How long the veteran has seen a foe hold the zone uncontested.
    foe_has_held: f32,
    /// During a run for the objective: the smallest distance so far, and the steps taken since it was reached.
    run: Option<(f32, u32)>,
    may_run_at: f32,
    hunt_until: f32,
    detour_until: f32,
    last_ticks: f32,
    explorer: Option<Box<Explorer>>,
}

impl Errand {
    /// Advances the timers by the `ticks` of the chosen action. A `useful` action resets the time without progress.
    pub fn pass(&mut self, ticks: f32, useful: bool, led_by_engine: bool) {
        self.last_ticks = ticks;
        self.quiet += ticks;
        if useful {
            self.make_headway();
            self.waited = 0.0;
        }
        if led_by_engine {
            self.lose_bearings();
        }
    }

    /// Forgets the explorer's map, which is valid only as long as the explorer makes every move.
    pub fn lose_bearings(&mut self) {
        self.explorer = None;
    }

    /// Whether the usual moves have made no progress for so long that the veteran is hunting or exploring.
    pub fn is_barred(&self) -> bool {
        self.stage != Stage::Usual
    }

    fn make_headway(&mut self) {
        self.stage = Stage::Usual;
        self.quiet = 0.0;
    }
}

impl Decision<'_> {
    /// Whether the veteran has made no progress for so long that it is hunting or exploring.
    pub(super) fn is_restless(&self) -> bool {
        self.memory.errand.is_barred()
    }

    /// What the veteran's clock will read after it walks this many steps.
    fn after(&self, steps: f32) -> f32 {
        self.memory.clock + steps * self.arsenal.walk
    }

    fn foe_in_zone(&self) -> Option<&Foe<'_>> {
        self.now.foes().iter().find(|foe| self.tactics.mission.in_zone(foe.place, self.now.objective))
    }

    /// Records any progress since the last decision, and moves to the next stage if there has been none for too long.
    pub(super) fn review_errand(&mut self) {
        let (now, mission, walk) = (self.now, &self.tactics.mission, self.arsenal.walk);
        let contested = self.foe_in_zone().is_some();
        let allies = || self.tactics.senses.allies(self.view);
        let foe_holds = contested
            && !now.at_objective
            && !allies().any(|ally| mission.in_zone(ally.place, now.objective));
        let ally_fights =
            self.memory.errand.quiet > SHORT_WHILE * walk && allies().any(|ally| ally.attacking);
        let errand = &mut self.memory.errand;
        errand.foe_has_held = if foe_holds { errand.foe_has_held + errand.last_ticks } else { 0.0 };
        errand.waited = if now.at_objective && !contested { errand.waited + errand.last_ticks } else { 0.0 };
        if std::mem::replace(&mut errand.winnings, (now.score, now.carrying)) != errand.winnings {
            errand.nearest_to_objective = None;
        }
        let is_nearer = errand.nearest_to_objective.is_none_or(|nearest| now.objective_distance < nearest);
        if is_nearer {
            errand.nearest_to_objective = Some(now.objective_distance);
        }
        let holds = matches!(mission.aim, Aim::Hold(ticks) if errand.waited > 0.0 && errand.waited <= ticks);
        if (is_nearer && errand.stage == Stage::Usual) || ally_fights || holds || mission.gains_by_waiting() {
            errand.make_headway();
        }
        let (crossings, next) = match errand.stage {
            Stage::Usual => (USUAL_CROSSINGS, Stage::Hunt),
            Stage::Hunt => (HUNT_CROSSINGS, Stage::Explore),
            Stage::Explore => (EXPLORE_CROSSINGS, Stage::Usual),
        };
        if errand.quiet > crossings * mission.span * walk * (1 << errand.round.min(8)) as f32 {
            errand.round += u32::from(next == Stage::Usual);
            errand.stage = next;
            errand.quiet = 0.0;
        }
    }

    /// Heads for the objective instead of fighting, if the veteran carries a flag, cannot fight, or must stop a
    /// foe from winning by holding the zone. If the way turns out to be blocked, it fights for a while.
    pub(super) fn run_for_the_objective(&mut self) -> Option<Choice> {
        let (now, arsenal, errand) = (self.now, self.arsenal, &self.memory.errand);
        let is_useless = || {
            [SkillKind::Attack, SkillKind::Heal, SkillKind::Boost]
                .iter()
                .all(|&kind| arsenal.first(kind, now.remaining).is_none())
        };
        let is_free = !now.at_objective && !self.is_restless() && self.memory.clock >= errand.hunt_until;
        let arrival = errand.foe_has_held + now.objective_distance * arsenal.walk;
        let must_contest = errand.foe_has_held > 0.0
            && self.tactics.mission.enemy_hold.is_some_and(|ticks| 2.0 * arrival >= ticks);
        let why = if must_contest { "break the foe's hold" } else { "run for the objective" };
        let runs = (now.carrying || must_contest || (is_free && is_useless()))
            && self.memory.clock >= errand.may_run_at;
        let choice = self.take(runs, self.actions.go_to_objective, why);
        let run = match errand.run {
            Some((best, steps)) if best <= now.objective_distance => (best, steps + 1),
            _ => (now.objective_distance, 0),
        };
        if choice.is_some() && run.1 >= MOST_VAIN_STEPS && now.foes().iter().any(Foe::in_reach) {
            self.memory.errand.may_run_at = self.after(SHORT_WHILE);
            self.memory.errand.run = None;
            return None;
        }
        self.memory.errand.run = choice.map(|_| run);
        choice
    }

    pub(super) fn advance(&mut self) -> Option<Choice> {
        if let Some(choice) = self.get_ready() {
            return Some(choice);
        }
        let (now, actions) = (self.now, self.actions);
        if now.at_objective && self.memory.clock >= self.memory.errand.detour_until {
            self.consider_leaving();
        }
        let (errand, clock) = (&self.memory.errand, self.memory.clock);
        if (errand.stage == Stage::Explore || clock < errand.detour_until)
            && let Some(choice) = self.explore()
        {
            return Some(choice);
        }
        let hunts = self.is_restless() || clock < self.memory.errand.hunt_until;
        let close = now.quarry().is_some_and(|foe| foe.distance <= now.reach + 2.0);
        let sallies = self.tactics.mission.aim == Aim::Sally;
        (self.take(close && !hunts && self.belongs_behind(), actions.wait, "stay behind the line"))
            .or_else(|| {
                self.take(
                    now.at_objective && !now.burning && !hunts && !sallies,
                    actions.wait,
                    "hold the objective",
                )
            })
            .or_else(|| self.hunt_the_quarry())
            .or_else(|| if close || hunts { self.pursue() } else { None })
            .or_else(|| self.take(true, actions.follow_order, "follow the order"))
            .or_else(|| if sallies || self.tactics.mission.slays { self.pursue() } else { None })
            .or_else(|| self.take(true, actions.go_to_objective, "go for the objective"))
    }

    /// Reloads or rests before a fight. The veteran does so more readily while the nearest foe is far from reaching it.
    fn get_ready(&self) -> Option<Choice> {
        if self.now.burning {
            return None;
        }
        let (now, arsenal) = (self.now, self.arsenal);
        let room = now.foes().first().map_or(f32::MAX, |foe| foe.distance - foe.reach);
        let tired = now.fp * if room > 1.0 { 1.5 } else { 3.0 } < arsenal.body.fp as f32;
        let is_low = 2.0 * now.ammunition <= arsenal.body.ammunition as f32;
        let reloads_freely =
            || arsenal.first(SkillKind::Reload, now.legal.without(arsenal.limited)).is_some();
        self.reload(
            arsenal.body.ammunition > 0
                && (now.ammunition == 0.0 || (room > 2.0 && is_low && reloads_freely())),
        )
        .or_else(|| self.rest(tired, "rest before the fight"))
    }

    /// Whether the veteran is a ranged healer with enough allies beside it to do the fighting. Another healer
    /// does not count as a fighter, since each would wait for the other.
    fn belongs_behind(&self) -> bool {
        let now = self.now;
        let is_fighter =
            |ally: Ally| !(1.0..=ally.distance).contains(&now.healer_distance) && ally.distance <= 2.0;
        self.arsenal.has_heals
            && !self.has_healed_too_long()
            && now.foes_near < now.allies_near
            && self
                .arsenal
                .among(now.legal)
                .any(|(_, skill)| skill.kind == SkillKind::Heal && skill.range > 1)
            && self.tactics.senses.allies(self.view).next().is_some_and(is_fighter)
    }

    /// Starts a hunt or a detour if standing in the objective will not win.
    fn consider_leaving(&mut self) {
        let (now, mission, waited) = (self.now, &self.tactics.mission, self.memory.errand.waited);
        let is_intruder = |foe: &&Foe| foe.threat > 0.0 || mission.in_zone(foe.place, now.objective);
        let intruder = now.foes().iter().filter(|foe| foe.hurt_from > 0.0).find(is_intruder);
        let shot_from_hiding = now.hp < self.memory.last_hp && !now.burning && now.foes().is_empty();
        let short_while = SHORT_WHILE * self.arsenal.walk;
        match (intruder, mission.aim) {
            (Some(foe), _) => self.memory.errand.hunt_until = self.after(foe.distance + 1.0),
            // The veteran should have won by now, so a foe that it cannot see must be standing in the zone.
            (_, Aim::Hold(ticks)) if waited > ticks + short_while => {
                self.memory.errand.detour_until = self.after(2.0 * mission.zone_size());
                self.memory.errand.waited = 0.0;
            }
            (_, Aim::Hold(_) | Aim::Stay) if !shot_from_hiding => {}
            (_, Aim::Deliver) if !shot_from_hiding && waited <= short_while => {}
            _ => self.memory.errand.hunt_until = self.after(SHORT_WHILE),
        }
    }

    /// Moves toward the nearest foe that the veteran can hurt, or looks for one.
    fn pursue(&mut self) -> Option<Choice> {
        let (now, actions) = (self.now, self.actions);
        let Some(nearest) = now.foes().first() else {
            return self.take(true, actions.close_in, "look for a foe");
        };
        // `close_in` always heads for the nearest foe. If that one cannot be hurt, the veteran must find its own way.
        if nearest.hurt_from == 0.0 && (now.quarry().is_some() || nearest.distance <= 1.0) {
            self.memory.errand.detour_until = self.after(self.tactics.mission.span);
            return self.explore();
        }
        let gets_away = self.is_restless() && nearest.moving;
        (self.take(gets_away && now.fp > 1.0, actions.charge, "run it down"))
            .or_else(|| self.take(true, actions.close_in, "close in"))
    }

    /// Takes one step chosen by the explorer: toward a foe that can be hurt, around the zone, or to an unvisited cell.
    fn explore(&mut self) -> Option<Choice> {
        let (now, mission, first_step) = (self.now, &self.tactics.mission, self.actions.step_ahead);
        let in_zone = matches!(mission.aim, Aim::Hold(_)) && self.memory.errand.stage != Stage::Explore;
        let open: [bool; 6] = std::array::from_fn(|turn| now.legal.contains(first_step + turn));
        if !open.contains(&true) || (mission.can_escape && !in_zone && now.quarry().is_none()) {
            return None;
        }
        let explorer =
            self.memory.errand.explorer.get_or_insert_with(|| Explorer::new(self.arsenal.body.sight));
        let quarries = now.foes().iter().filter(|foe| foe.hurt_from > 0.0).map(|foe| foe.place);
        let zone: Option<Hex> = (in_zone && now.quarry().is_none()).then_some(now.objective);
        let has_goal = explorer.aim(quarries.chain(zone));
        let turn = explorer.step(open, now.burning)?;
        Some((first_step + turn, if has_goal { "find another way" } else { "explore" }))
    }
}
