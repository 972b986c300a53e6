//! The default rulebase. It has rules for each of a body's actions, built from the body's stats and the game's senses.

use crate::support::mind_groups::Group;
use hexgym_env::combat::{Body, Skill, SkillKind};
use hexgym_env::{Role, Spec};
use toml::{Table, Value};

/// The rule priorities: an emergency comes before an opportunity, and an opportunity before routine play.
const URGENT: i64 = 3;
const TIMELY: i64 = 2;
const HABIT: i64 = 1;

/// The general rules, as priority, condition and action. Each is left out if the game or the body lacks its action.
const MOVES: &[(i64, &str, &str)] = &[
    (URGENT, "threat >= 4 and foe.ticks_left > 2", "retreat"),
    (URGENT, "threat > 0 and foe.ticks_left > 2", "retreat"),
    (URGENT, "threat > 0 and foe.ticks_left > 1", "flee"),
    (URGENT, "hp_percent < 30 and threat > 0", "retreat"),
    (URGENT, "hp_percent < 40", "go_to_healer"),
    (TIMELY, "foes_adjacent > 0 and reach > 1", "retreat"),
    (TIMELY, "foe.moving and foe.distance <= 2 and reach > 1", "flee"),
    (TIMELY, "foes_near > allies_near + 1 and (foe.moving or threat > 0)", "retreat"),
    (TIMELY, "foe.reach > 1 and cover_distance == 1", "take_cover"),
    (TIMELY, "foe.distance == reach + 1 and foe.moving", "wait"),
    (HABIT, "foes_in_reach == 0 and wounded.hp_percent < 50", "go_to_wounded"),
    (HABIT, "foes_in_reach == 0", "charge"),
    (HABIT, "not foe.seen", "follow_order"),
    (HABIT, "not foe.seen", "go_to_objective"),
    (HABIT, "foes_in_reach == 0 and foe.seen", "close_in"),
    // Checkpoints identify rules by their index, so new rules go last.
    (TIMELY, "foe.distance > reach and foe.moving and foe.reach <= reach", "wait"),
    (TIMELY, "allies_near == 0 and foes_near > 1 and foe.moving", "retreat"),
    (HABIT, "foes_in_reach > 1", "attack_foe"),
];

/// The rules that are added when the faction has an objective to go to.
const ERRANDS: &[(i64, &str, &str)] = &[
    (URGENT, "not objective.inside", "go_to_objective"),
    (URGENT, "carrying", "go_to_objective"),
    (TIMELY, "not objective.inside and foes_in_reach == 0", "go_to_objective"),
    (TIMELY, "not objective.inside and foes_near == 0", "go_to_objective"),
    (TIMELY, "objective.inside and foes_near == 0 and foes_in_reach == 0", "wait"),
];

/// The rules that are added when the game has the sense of a mechanic.
const MECHANICS: &[(&str, (i64, &str, &str))] = &[
    ("foes_too_near", (TIMELY, "foes_too_near > 0", "retreat")),
    ("foe.bonus", (TIMELY, "foe.bonus > 0", "attack_foe")),
    ("foe.bonus", (TIMELY, "foe2.bonus > 0", "attack_foe2")),
    ("foe.quarry", (TIMELY, "foe.quarry", "attack_foe")),
    ("foe.quarry", (TIMELY, "foe2.quarry", "attack_foe2")),
    ("foe.quarry", (HABIT, "quarry.distance > reach", "go_to_objective")),
];

/// Builds a group's default rulebase. The group's starting mind, if it has one, chooses when no rule fires. Returns
/// `None` if the group's agents have no body, or if no foe has one.
pub(super) fn default(spec: &Spec, group: &Group) -> Option<Value> {
    let seat = &spec.agents[group.agents[0]];
    let (role, body) = (spec.role_of(group.agents[0]), &spec.bodies[seat.body?]);
    let offered = |name: &str| role.action(name).is_some_and(|action| seat.offered.contains(action));
    let foes =
        spec.agents.iter().filter(|other| other.faction != seat.faction).flat_map(|other| other.bodies());
    let foe = &spec.bodies[*foes.into_iter().next()?];

    let skills = body.skills.iter().filter(|skill| skill.kind != SkillKind::Move && offered(&skill.name));
    let own = skills.flat_map(|skill| {
        occasions(role, body, foe, skill)
            .into_iter()
            .map(|(priority, when)| (priority, when, &skill.name[..]))
    });
    let has_errands = role.table.iter().any(|axis| axis.sense.starts_with("objective."));
    let moves = MOVES
        .iter()
        .chain(ERRANDS.iter().filter(|_| has_errands))
        .chain(MECHANICS.iter().filter(|(sense, _)| role.sense(sense).is_some()).map(|(_, rule)| rule))
        .filter(|(.., action)| offered(action))
        .map(|&(priority, when, action)| (priority, when.to_owned(), action));
    let rule = |(priority, when, action): (i64, String, &str)| {
        let when = (!when.is_empty()).then(|| ("when", when.into()));
        let keys = when.into_iter().chain([("do", action.into()), ("priority", priority.into())]);
        Value::Table(keys.map(|(key, value)| (key.to_owned(), value)).collect())
    };
    let rules: Vec<Value> = own.chain(moves).map(rule).collect();

    let mut otherwise = Table::from_iter([("kind".to_owned(), "script".into())]);
    let last_resorts =
        if offered("close_in") { &["attack", "reload", "close_in", "rest"][..] } else { &["attack", "rest"] };
    otherwise.insert("do".to_owned(), last_resorts.to_vec().into());
    let mut file = group.heading("rulebase");
    file.insert("size".to_owned(), (rules.len().div_ceil(6) as i64).into());
    file.insert("rule".to_owned(), rules.into());
    file.insert("otherwise".to_owned(), group.start.clone().unwrap_or(otherwise.into()));
    Some(file.into())
}

/// The conditions under which a skill might be worth using, each with its rule's priority.
fn occasions(role: &Role, body: &Body, foe: &Body, skill: &Skill) -> Vec<(i64, String)> {
    let (ticks, on_board) = (skill.ticks, role.sense("threat").is_some());
    let blows = || foe.skills.iter().filter(|blow| blow.kind == SkillKind::Attack);
    let lands_within = |ticks: u32| format!("foe.ticks_left <= {ticks}");
    let mut occasions = Vec::new();
    let mut add = |priority, when: String| occasions.push((priority, when));
    match skill.kind {
        SkillKind::Attack => {
            add(URGENT, format!("foe.hp <= {}", body.damage_of(skill, false, foe)));
            add(TIMELY, format!("foe.winding_up and foe.ticks_left >= {ticks}"));
            add(TIMELY, format!("foe.winding_up and {}", lands_within(ticks - 1)));
            add(TIMELY, "foe.stunned".to_owned());
            add(TIMELY, "foe.fp <= 1".to_owned());
            add(HABIT, "not foe.guarding".to_owned());
            add(HABIT, format!("fp >= {}", (2 * skill.cost).min(body.fp)));
        }
        SkillKind::Guard if on_board => {
            add(URGENT, format!("threat > 0 and {}", lands_within(ticks)));
            add(URGENT, format!("threat >= hp and {}", lands_within(ticks)));
        }
        SkillKind::Guard => {
            for (blow, within) in
                blows().flat_map(|blow| [(blow, 1), (blow, ticks)].into_iter().take(ticks.min(2) as usize))
            {
                add(URGENT, format!("foe.action == '{}' and {}", blow.name, lands_within(within)));
            }
        }
        SkillKind::Heal => {
            [30, 60].into_iter().for_each(|share| add(URGENT, format!("hp_percent < {share}")));
            if on_board && skill.range > 0 {
                add(URGENT, format!("wounded.hp_percent < 70 and wounded.distance <= {}", skill.range));
            }
        }
        SkillKind::Rest => {
            add(TIMELY, "fp_percent < 30".to_owned());
            add(TIMELY, "fp_percent < 60 and foe.stunned".to_owned());
            add(
                TIMELY,
                format!(
                    "fp_percent < 60 and {}",
                    if on_board { "foes_in_reach == 0" } else { "foe.fp <= 1" }
                ),
            );
        }
        SkillKind::Reload => add(TIMELY, "foes_in_reach == 0".to_owned()),
        _ if skill.effect.as_ref().is_some_and(|effect| effect.hp > 0) => {
            [50, 80]
                .into_iter()
                .for_each(|share| add(TIMELY, format!("hp_percent < {share} and regeneration == 0")));
        }
        _ if !on_board => add(TIMELY, "not strengthened".to_owned()),
        _ => {
            add(TIMELY, "foe.seen and not strengthened".to_owned());
            add(TIMELY, "foes_near > 0 and not strengthened".to_owned());
        }
    }
    occasions.extend(openings(role, skill, on_board));
    occasions
}

/// The conditions under which a skill's mechanics make it better than usual. They come after the skill's other rules.
fn openings(role: &Role, skill: &Skill, on_board: bool) -> Vec<(i64, String)> {
    let is_attack = skill.kind == SkillKind::Attack;
    let effect = skill.effect.as_ref().filter(|_| is_attack && !on_board);
    let ally = format!("afflicted.distance > 0 and afflicted.distance <= {}", skill.range);
    let rules = [
        (!skill.bonus.is_empty(), TIMELY, "foe.bonus > 0"),
        (skill.after_move > 0, URGENT, "moved"),
        (skill.area > 0, URGENT, "foes_in_area > 1"),
        (is_attack && skill.poisons(), TIMELY, "foe.poison == 0"),
        (effect.is_some_and(|effect| effect.attack.min(effect.armour) < 0), TIMELY, "not foe.weakened"),
        (effect.is_some_and(|effect| !effect.disables.is_empty()), TIMELY, "not foe.disabled"),
        (is_attack && skill.is_conditional(), TIMELY, "foe.hp > 0"),
        (skill.cures, URGENT, "poison > 0"),
        (skill.cures, TIMELY, "afflicted"),
        (skill.cures && skill.range > 0, URGENT, &ally),
    ];
    // Each condition starts with the sense that it needs, which a duel may lack.
    let is_sensed = |when: &str| {
        when.split(' ').find(|&word| word != "not").is_some_and(|name| role.sense(name).is_some())
    };
    let fitting = rules.into_iter().filter(|&(applies, _, when)| applies && is_sensed(when));
    fitting.map(|(_, priority, when)| (priority, when.to_owned())).collect()
}
