//! Version 1 of the veteran in a battle.

use super::Tactics;
use super::action_prices::{ActionPrices, Target};
use crate::veteran::battle::CommonActions;
use crate::veteran::incoming::{FOE_HITS, Incoming};
use crate::veteran::odds::comes_first;
use crate::veteran::senses;
use hexgym_env::combat::{Body, SkillKind};
use hexgym_env::{Action, Agent, Mask, Spec, View};

const OWN: [&str; 17] = [
    "hp",
    "fp",
    "ammunition",
    "reach",
    "cover",
    "cover_distance",
    "slowness",
    "terrain_hp",
    "foes_near",
    "allies_near",
    "carrying",
    "order.foe",
    "objective.inside",
    "wounded.distance",
    "wounded.hp_percent",
    "healer.distance",
    "ally.distance",
];
const OF_A_FOE: [&str; 8] =
    ["distance", "hp", "ticks_left", "guarding", "stunned", "moving", "threat", "reach"];
const FOES: [&str; 4] = ["foe", "foe2", "foe3", "foe4"];

/// The ticks that a foe is assumed to need for one step.
const STEP: f32 = 2.0;

/// This constant and the next three were tuned by playing variants against each other.
const WORTH_DODGING: f32 = 1.8;
const WORTH_HEALING: f32 = 80.0;
const BADLY_HURT: f32 = 35.0;
/// The probability that a foe that has enough time steps out of a blow's reach.
const SLIPS_AWAY: f32 = 0.9;

type Choice = Option<(Action, &'static str)>;

pub(super) struct InBattle {
    prices: ActionPrices,
    senses: Vec<usize>,
    actions: CommonActions,
    reload: Option<Action>,
    /// The ticks that the body's cheapest move takes, and then its quickest.
    pace: [f32; 2],
}

#[derive(Clone, Copy)]
struct Foe {
    distance: f32,
    hp: f32,
    ticks_left: f32,
    guarding: bool,
    stunned: bool,
    moving: bool,
    threat: f32,
    reach: f32,
}

/// One decision's senses, by name.
struct Moment<'a> {
    legal: Mask,
    hp: f32,
    fp: f32,
    ammunition: f32,
    reach: f32,
    covered: bool,
    cover_distance: f32,
    slowness: f32,
    burning: bool,
    /// The number of foes within three steps, minus the veteran and its allies within three steps.
    outnumbered: f32,
    carrying: bool,
    ordered_foe: usize,
    at_objective: bool,
    wounded_distance: f32,
    wounded_percent: f32,
    healer_distance: f32,
    ally_distance: f32,
    /// The tracked foes, nearest first.
    foes: &'a [Foe],
}

impl Moment<'_> {
    fn take(&self, condition: bool, action: Action, why: &'static str) -> Choice {
        (condition && self.legal.contains(action)).then_some((action, why))
    }
}

impl InBattle {
    pub fn new(spec: &Spec, agent: Agent) -> Option<Self> {
        let (role, seat) = (spec.role_of(agent), &spec.agents[agent]);
        let body: &Body = &spec.bodies[seat.body?];
        // The veteran cannot sense a foe's armour, so it assumes that every foe has the first body of another faction.
        let foe =
            spec.agents.iter().filter(|other| other.faction != seat.faction).find_map(|other| other.body)?;
        let of_foes = FOES.iter().flat_map(|foe| OF_A_FOE.map(|sense| format!("{foe}.{sense}")));
        let of_kind = |kind| body.skills.iter().filter(move |skill| skill.kind == kind);
        Some(Self {
            senses: senses(role, OWN.map(str::to_owned).into_iter().chain(of_foes))?,
            actions: CommonActions::new(role)?,
            reload: of_kind(SkillKind::Reload).find_map(|skill| role.action(&skill.name)),
            pace: body.moves().map(|skill| skill.ticks as f32),
            prices: ActionPrices::new(role, body, &spec.bodies[foe]),
        })
    }

    fn skill(&self, now: &Moment, kind: SkillKind) -> Option<&(Action, hexgym_env::combat::Skill)> {
        self.prices.skills.iter().find(|(action, skill)| skill.kind == kind && now.legal.contains(*action))
    }

    fn rest(&self, now: &Moment, condition: bool, why: &'static str) -> Choice {
        self.skill(now, SkillKind::Rest).filter(|_| condition).map(|(action, _)| (*action, why))
    }

    fn reload(&self, now: &Moment, condition: bool) -> Choice {
        now.take(condition, self.reload?, "reload")
    }

    /// Steps back from incoming blows. Reach is checked again when a blow completes, so a timely step makes it miss.
    fn dodge(&self, now: &Moment) -> Choice {
        let CommonActions { retreat, flee, .. } = self.actions;
        let at_the_edge = || now.foes.iter().filter(|foe| foe.threat > 0.0 && foe.distance >= foe.reach);
        let avoided = |ticks: f32| {
            at_the_edge()
                .map(|foe| foe.threat * comes_first(ticks + now.slowness, foe.ticks_left))
                .sum::<f32>()
        };
        let worth = |pace: f32| avoided(pace) >= WORTH_DODGING || avoided(pace) >= now.hp;
        let why = "step out of the blow's reach";
        now.take(worth(self.pace[0]) && avoided(self.pace[0]) >= avoided(self.pace[1]), retreat, why)
            .or_else(|| now.take(worth(self.pace[1]), flee, why))
    }

    fn tend(&self, now: &Moment) -> Choice {
        let CommonActions { go_to_wounded, go_to_healer, .. } = self.actions;
        let own_percent = 100.0 * now.hp / self.prices.body.hp as f32;

        let Some((heal, skill)) = self.skill(now, SkillKind::Heal) else {
            return now.take(
                own_percent < BADLY_HURT && now.healer_distance > 2.0,
                go_to_healer,
                "go to be healed",
            );
        };
        let ally_needs = now.wounded_percent < WORTH_HEALING && skill.range > 0;
        let can_help =
            own_percent < WORTH_HEALING || (ally_needs && now.wounded_distance <= skill.range as f32);
        now.take(can_help, *heal, "heal the most wounded")
            .or_else(|| now.take(ally_needs, go_to_wounded, "reach a wounded ally"))
    }

    fn keep_range(&self, now: &Moment) -> Choice {
        let CommonActions { retreat, flee, take_cover, .. } = self.actions;
        let nearest = now.foes.first().filter(|_| now.reach > 1.0)?;
        let pressed = nearest.reach < now.reach && nearest.distance <= 2.0 && !nearest.stunned;
        let shot_at = now.foes.iter().any(|foe| foe.reach > 1.0 && foe.distance <= foe.reach + 1.0);
        (now.take(pressed && now.fp > 1.0, flee, "keep its range"))
            .or_else(|| now.take(pressed && nearest.distance == 1.0, retreat, "keep its range"))
            .or_else(|| {
                now.take(
                    shot_at
                        && !now.covered
                        && now.cover_distance == 1.0
                        && nearest.distance > 2.0
                        && nearest.distance < now.reach,
                    take_cover,
                    "shoot from cover",
                )
            })
    }

    fn fight(&self, now: &Moment) -> Choice {
        now.foes.first().filter(|foe| foe.distance <= now.reach)?;
        if let Some(reload) = self.reload(now, now.ammunition == 0.0 && now.foes[0].distance > 1.0) {
            return Some(reload);
        }
        if let Some(aimed) = now
            .ordered_foe
            .checked_sub(1)
            .and_then(|place| now.take(now.reach > 1.0, self.actions.attack_foe + place, "shoot as ordered"))
        {
            return Some(aimed);
        }
        let armour = self.prices.body.armour as f32;
        let incoming =
            Incoming::heaviest(&self.prices.body, now.foes.iter().map(|foe| (foe.threat, foe.ticks_left)));
        let usual_guard = self
            .prices
            .foe
            .skills
            .iter()
            .find(|skill| skill.kind == SkillKind::Guard)
            .map(|skill| skill.guard);
        // An attack declared by its own name strikes the weakest foe in its range, which focuses a faction's fire.
        let target = |range: u32| {
            let in_range = now.foes.iter().filter(|foe| foe.distance <= range as f32);
            in_range.min_by(|a, b| a.hp.total_cmp(&b.hp)).map_or_else(Target::default, |foe| Target {
                hp: foe.hp,
                ticks_left: foe.ticks_left,
                stunned: foe.stunned,
                guard: usual_guard.filter(|_| foe.guarding),
                blow: FOE_HITS * (foe.threat - armour).max(0.0),
                slips_away: if foe.moving { (1.0, 0.0) } else { (SLIPS_AWAY, STEP) },
            })
        };
        self.prices.best(now.legal, [now.hp, now.fp], &incoming, target).map(|(action, _, why)| (action, why))
    }

    fn advance(&self, now: &Moment) -> Choice {
        let CommonActions { close_in, go_to_objective, follow_order, wait, .. } = self.actions;
        let (body, nearest) = (&self.prices.body, now.foes.first());
        let room = nearest.map_or(f32::MAX, |foe| foe.distance - foe.reach);
        let tired = now.fp * if room > 1.0 { 1.5 } else { 3.0 } < body.fp as f32;
        let healer = self.skill(now, SkillKind::Heal).is_some_and(|(_, skill)| skill.range > 1);
        let close = nearest.is_some_and(|foe| foe.distance <= now.reach + 2.0);
        (self.reload(
            now,
            now.ammunition == 0.0 || (room > 2.0 && 2.0 * now.ammunition <= body.ammunition as f32),
        ))
        .or_else(|| self.rest(now, tired, "rest before the fight"))
        .or_else(|| {
            now.take(
                healer && close && (1.0..=2.0).contains(&now.ally_distance) && now.outnumbered < -1.0,
                wait,
                "stay behind the line",
            )
        })
        .or_else(|| now.take(now.at_objective && !now.burning, wait, "hold the objective"))
        .or_else(|| now.take(close, close_in, "close in"))
        .or_else(|| now.take(true, follow_order, "follow the order"))
        .or_else(|| now.take(true, go_to_objective, "go for the objective"))
    }
}

impl Tactics for InBattle {
    fn choose(&self, view: &dyn View) -> (Action, &'static str) {
        let mut values = [0.0; OWN.len() + FOES.len() * OF_A_FOE.len()];
        view.senses(&self.senses, &mut values);
        let (own, of_foes) = values.split_first_chunk::<{ OWN.len() }>().expect("its own senses come first");
        let foes: [Foe; FOES.len()] = std::array::from_fn(|place| {
            let [distance, hp, ticks_left, guarding, stunned, moving, threat, reach] =
                of_foes.as_chunks().0[place];
            Foe {
                distance,
                hp,
                ticks_left,
                guarding: guarding != 0.0,
                stunned: stunned != 0.0,
                moving: moving != 0.0,
                threat,
                reach,
            }
        });
        let [
            hp,
            fp,
            ammunition,
            reach,
            cover,
            cover_distance,
            slowness,
            terrain_hp,
            foes_near,
            allies_near,
            carrying,
            mission @ ..,
        ] = *own;
        let [ordered_foe, at_objective, wounded_distance, wounded_percent, healer_distance, ally_distance] =
            mission;
        let now = Moment {
            legal: view.legal(),
            hp,
            fp,
            ammunition,
            reach,
            covered: cover > 0.0,
            cover_distance,
            slowness,
            burning: terrain_hp < 0.0,
            outnumbered: foes_near - allies_near - 1.0,
            carrying: carrying != 0.0,
            ordered_foe: ordered_foe as usize,
            at_objective: at_objective != 0.0,
            wounded_distance,
            wounded_percent,
            healer_distance,
            ally_distance,
            foes: &foes[..foes.iter().take_while(|foe| foe.distance > 0.0).count()],
        };
        let CommonActions { retreat, go_to_objective, wait, .. } = self.actions;
        (now.take(
            now.carrying
                || (reach == 0.0 && now.wounded_percent > 0.0 && self.skill(&now, SkillKind::Heal).is_none()),
            go_to_objective,
            "run for the objective",
        ))
        .or_else(|| {
            now.take(
                now.burning && now.foes.first().is_some_and(|foe| foe.distance <= reach),
                retreat,
                "get out of the fire",
            )
        })
        .or_else(|| self.dodge(&now))
        .or_else(|| self.tend(&now))
        .or_else(|| self.keep_range(&now))
        .or_else(|| self.fight(&now))
        .or_else(|| self.advance(&now))
        .or_else(|| self.rest(&now, fp < self.prices.body.fp as f32, "rest while there is no way forward"))
        .unwrap_or((wait, "there is no way forward"))
    }
}
