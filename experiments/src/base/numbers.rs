//! The numbers of a body and of its actions, under the keys that its file gives them.

use hexgym_env::combat::{Body, Skill};

pub(crate) type Numbers = Vec<(&'static str, i64)>;

pub(crate) fn of_body(body: &Body) -> Numbers {
    let mut numbers = vec![
        ("hp", body.hp),
        ("fp", body.fp),
        ("attack", body.attack),
        ("armour", body.armour),
        ("block", body.block),
        ("evasion", body.evasion),
        ("sight", body.sight),
        ("leadership", body.leadership),
        ("ammunition", body.ammunition),
    ];
    numbers.extend(body.price.map(|price| ("price", price)));
    if let Some(own) = &body.recovery {
        numbers.extend([("recovery.hp", own.hp), ("recovery.fp", own.fp), ("recovery.every", own.every)]);
    }
    numbers.into_iter().map(|(key, number)| (key, number.into())).collect()
}

pub(crate) fn of_skill(skill: &Skill) -> Numbers {
    let Skill { ticks, cost, attack, guard, restores, range, shots, .. } = *skill;
    let plain = [
        ("ticks", ticks),
        ("cost", cost),
        ("hit", attack.hit),
        ("power", attack.power),
        ("critical", attack.critical),
        ("critical_power", attack.critical_power),
        ("fatigue", attack.fatigue),
        ("stun", attack.stun),
        ("block", guard.block),
        ("absorb", guard.absorb),
        ("dodge", guard.dodge),
        ("restores", restores),
        ("range", range),
        ("shots", shots),
    ];
    let mut numbers: Numbers = plain.map(|(key, number)| (key, number.into())).into();
    numbers.extend(skill.uses.map(|uses| ("uses", uses.into())));
    // The numbers of a mechanic are listed only for an action that uses it.
    let Skill { after_move, area, min_range, cooldown, below_hp, .. } = *skill;
    let mechanics = [
        ("after_move", after_move),
        ("area", area),
        ("min_range", min_range),
        ("cooldown", cooldown),
        ("below_hp", below_hp.unwrap_or(0)),
    ];
    numbers.extend(
        mechanics.into_iter().filter(|&(_, number)| number > 0).map(|(key, number)| (key, number.into())),
    );
    if let Some(effect) = &skill.effect {
        numbers.push(("effect.ticks", effect.ticks.into()));
        numbers.extend([("effect.attack", effect.attack.into()), ("effect.armour", effect.armour.into())]);
        if effect.hp != 0 {
            numbers.extend([("effect.hp", effect.hp.into()), ("effect.every", effect.every.into())]);
        }
    }
    numbers
}

/// The bonuses of an attack, whose keys depend on the tags, as `bonus.mounted` does.
pub(crate) fn of_bonuses(skill: &Skill) -> impl Iterator<Item = (String, i64)> {
    skill.bonus.iter().map(|(tag, percent)| (format!("bonus.{tag}"), i64::from(*percent)))
}
