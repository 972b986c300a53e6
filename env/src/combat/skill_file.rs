//! The `[[action]]` tables of a body file.

use super::body_file::{MOST_NUMBER, MOST_TAGS, number, percent, positive};
use super::skill::MOST_BONUS;
use super::{Attack, Body, Effect, Guard, Skill, SkillKind};
use crate::board::sight::MOST_SIGHT;
use crate::input::{Node, Result};

const SKILL_KEYS: &[&str] = &["name", "kind", "ticks", "cost", "cooldown", "below_hp"];
/// Each kind of action: its name in a file, and the keys that it takes besides `SKILL_KEYS`.
const KINDS: &[(&str, SkillKind, &[&str])] = &[
    (
        "attack",
        SkillKind::Attack,
        &[
            "hit",
            "power",
            "critical",
            "critical_power",
            "fatigue",
            "stun",
            "range",
            "shots",
            "uses",
            "effect",
            "bonus",
            "after_move",
            "area",
            "min_range",
        ],
    ),
    ("guard", SkillKind::Guard, &["block", "absorb", "dodge", "uses"]),
    ("rest", SkillKind::Rest, &["restores"]),
    ("heal", SkillKind::Heal, &["restores", "range", "uses", "cures"]),
    ("move", SkillKind::Move, &[]),
    ("reload", SkillKind::Reload, &["uses"]),
    ("boost", SkillKind::Boost, &["range", "uses", "effect"]),
];

impl Effect {
    fn read(table: &Node) -> Result<Self> {
        table.only(&["ticks", "attack", "armour", "disables", "hp", "every"])?;
        let change =
            |key| table.read_or(key, 0, |node| node.whole(-(MOST_NUMBER as i32)..=MOST_NUMBER as i32));
        // Rest cannot be disabled, so that a combatant always has a legal action.
        let kinds: Vec<SkillKind> =
            KINDS.iter().map(|(_, kind, _)| *kind).filter(|kind| *kind != SkillKind::Rest).collect();
        let names: Vec<&str> = kinds.iter().map(|kind| kind.name()).collect();
        let disables = table.get("disables").map_or(&[][..], Node::one_or_many).iter();
        let effect = Self {
            ticks: positive(table, "ticks")?,
            attack: change("attack")?,
            armour: change("armour")?,
            disables: disables
                .map(|node| Ok(kinds[node.one_of("kind to disable", &names)?]))
                .collect::<Result<_>>()?,
            hp: change("hp")?,
            every: table.read_or("every", 1, |node| node.whole(1..=MOST_NUMBER))?,
        };
        match table.get("every") {
            Some(every) if table.get("hp").is_none() => {
                Err(every.error("`every` says how often `hp` is gained or lost, and this effect has no `hp`"))
            }
            Some(every) if effect.every > effect.ticks => Err(every.error(format!(
                "the effect ends after {} ticks, so it would never change the hp",
                effect.ticks
            ))),
            _ if effect.parts().next().is_none() => {
                Err(table.error("this effect does nothing: give it `attack`, `armour`, `hp` or `disables`"))
            }
            _ => Ok(effect),
        }
    }
}

impl SkillKind {
    /// The name that a body file gives this kind.
    #[must_use]
    pub fn name(self) -> &'static str {
        KINDS.iter().find(|(_, kind, _)| *kind == self).map_or("", |(name, ..)| name)
    }

    /// Whether an action of this kind can have `key` in a body file.
    #[must_use]
    pub fn takes(self, key: &str) -> bool {
        SKILL_KEYS.contains(&key) || KINDS.iter().any(|(_, kind, keys)| *kind == self && keys.contains(&key))
    }
}

pub(super) fn read_skill(action: &Node, body: &Body) -> Result<Skill> {
    let any_kind: Vec<&str> = KINDS.iter().flat_map(|(.., keys)| keys.iter().copied()).collect();
    if action.get("kind").is_none() {
        action.only(&[SKILL_KEYS, &any_kind].concat())?;
    }
    let names: Vec<&str> = KINDS.iter().map(|(name, ..)| *name).collect();
    let (kind_name, kind, keys) = KINDS[action.need("kind")?.one_of("kind", &names)?];
    action.only_for_kind(kind_name, &[SKILL_KEYS, keys].concat(), &any_kind)?;

    let name = action.need("name")?.name()?;
    if body.skills.iter().any(|earlier| earlier.name == name) {
        return Err(action
            .need("name")?
            .error(format!("two actions are named `{name}`; names must be unique")));
    }
    let cost = number(action, "cost")?;
    if cost > body.fp {
        return Err(action
            .need("cost")?
            .error(format!("a cost of {cost} is above the body's fp of {}", body.fp)));
    }
    let shots = number(action, "shots")?;
    if shots > body.ammunition {
        let message = format!("{shots} shots are more than the body's `ammunition` of {}", body.ammunition);
        return Err(action.need("shots")?.error(message));
    }
    if kind == SkillKind::Attack && action.get("hit").is_none() && !action.folder().is_version_1() {
        return Err(action.error(format!(
            "the attack `{name}` has no `hit`, so it would never land; give its chance in percent, as in `hit = 80`"
        )));
    }
    if kind == SkillKind::Guard && ["absorb", "dodge"].iter().all(|key| action.get(key).is_none()) {
        action.folder().warn(format!(
            "{}'s guard `{name}` has no `absorb` or `dodge`, so it stops no damage; give a percent, as in `absorb = 50`",
            body.name
        ));
    }
    let effect = if kind == SkillKind::Boost { Some(action.need("effect")?) } else { action.get("effect") };
    if let Some(hp) = effect.and_then(|effect| effect.get("hp")).filter(|_| kind == SkillKind::Attack)
        && hp.whole(1..=MOST_NUMBER).is_ok()
    {
        action.folder().warn(format!(
            "{}'s attack `{name}` heals its target, since its effect's `hp` is above 0; poison is negative",
            body.name
        ));
    }
    let shortest = u32::from(kind == SkillKind::Attack);
    let range = action.read_or("range", shortest, |node| node.whole(shortest..=MOST_SIGHT))?;
    let min_range = action.read_or("min_range", 0, |node| match node.whole(0..=MOST_SIGHT)? {
        least if least > range => {
            Err(node.error(format!("a `min_range` of {least} is above the attack's `range` of {range}")))
        }
        least => Ok(least),
    })?;
    let cures = action.read_or("cures", false, Node::flag)?;
    Ok(Skill {
        name: name.to_owned(),
        kind,
        ticks: positive(action, "ticks")?,
        cost,
        attack: Attack {
            hit: percent(action, "hit")?,
            power: number(action, "power")?,
            critical: percent(action, "critical")?,
            critical_power: number(action, "critical_power")?,
            fatigue: number(action, "fatigue")?,
            stun: number(action, "stun")?,
        },
        guard: Guard {
            block: percent(action, "block")?,
            absorb: percent(action, "absorb")?,
            dodge: percent(action, "dodge")?,
        },
        restores: if keys.contains(&"restores") && !cures {
            positive(action, "restores")?
        } else {
            number(action, "restores")?
        },
        range,
        shots,
        uses: action.get("uses").map(|node| node.whole(1..=MOST_NUMBER)).transpose()?,
        effect: effect.map(Effect::read).transpose()?,
        bonus: action.read_or("bonus", Vec::new(), read_bonus)?,
        after_move: action.read_or("after_move", 0, |node| node.whole(0..=MOST_BONUS as u32))?,
        area: action.read_or("area", 0, |node| node.whole(0..=MOST_SIGHT))?,
        min_range,
        cooldown: number(action, "cooldown")?,
        below_hp: action.get("below_hp").map(|node| read_below_hp(node, body)).transpose()?,
        cures,
    })
}

fn read_bonus(table: &Node) -> Result<Vec<(String, i32)>> {
    if !table.is_table() {
        return Err(table.error("give a percent for each tag, as in `bonus = { mounted = 50 }`"));
    } else if let Some(extra) = table.entries()?.get(MOST_TAGS) {
        return Err(extra.error(format!("an attack has at most {MOST_TAGS} bonuses")));
    }
    let one = |entry: &Node| Ok((entry.key_as_name()?.to_owned(), entry.whole(-100..=MOST_BONUS)?));
    table.entries()?.iter().map(one).collect()
}

fn read_below_hp(node: &Node, body: &Body) -> Result<u32> {
    match node.percent()? {
        percent if body.hp * percent < 100 => Err(node.error(format!(
            "{percent}% of {} hp is less than 1 hp, so this action could never be used",
            body.hp
        ))),
        percent => Ok(percent),
    }
}
