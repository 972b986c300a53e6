//! Which of the optional mechanics a game's bodies use. A game keeps state and offers senses only for those.

use super::condition::Part;
use super::{Body, Effect, Skill};
use crate::input::{Folder, is_misspelling};

/// The name and the description of the sense for each of a condition's flags.
pub(crate) const FLAG_SENSES: [(&str, &str); 3] = [
    ("strengthened", "an effect adds to its attack or its armour"),
    ("weakened", "an effect takes from its attack or its armour"),
    ("disabled", "an effect bars some of its actions"),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Mechanics {
    /// Whether any action has an effect or limited uses.
    pub effects: bool,
    pub bonus: bool,
    pub after_move: bool,
    pub area: bool,
    pub min_range: bool,
    pub cooldown: bool,
    pub below_hp: bool,
    pub poison: bool,
    pub regeneration: bool,
    pub cures: bool,
}

impl Mechanics {
    pub fn of(bodies: &[Body]) -> Self {
        let any = |test: fn(&Skill) -> bool| bodies.iter().flat_map(|body| &body.skills).any(test);
        Self {
            effects: any(|skill| skill.uses.is_some() || skill.effect.is_some()),
            bonus: any(|skill| !skill.bonus.is_empty()),
            after_move: any(|skill| skill.after_move > 0),
            area: any(|skill| skill.area > 0),
            min_range: any(|skill| skill.min_range > 1),
            cooldown: any(|skill| skill.cooldown > 0),
            below_hp: any(|skill| skill.below_hp.is_some()),
            poison: any(Skill::poisons),
            regeneration: any(|skill| skill.effect.as_ref().is_some_and(|effect| effect.hp > 0)),
            cures: any(|skill| skill.cures),
        }
    }

    pub fn any(self) -> bool {
        self != Self::default()
    }

    /// Whether there is any besides limited uses and effects on stats and actions.
    pub fn any_beyond_effects(self) -> bool {
        Self { effects: false, ..self }.any()
    }
}

/// The bound of the sense that tells how much hp poison has yet to take, or regeneration to give.
pub(crate) fn most_hp_to_come(bodies: &[Body], part: Part) -> u32 {
    let effects = bodies.iter().flat_map(|body| &body.skills).filter_map(|skill| skill.effect.as_ref());
    // A renewed effect keeps its rhythm, and so may act once more than a fresh one.
    let total = |effect: &Effect| {
        let (_, amount) = effect.parts().find(|&(own, _)| own == part)?;
        Some(amount.saturating_mul(effect.ticks.div_ceil(effect.every)))
    };
    effects.filter_map(total).fold(0, u32::max).min(super::body_file::MOST_NUMBER)
}

/// Warns of each bonus of `bodies` against a tag that none of `known` has. Unless `known` is a `whole_roster`, the tag may
/// well be that of an absent body, so there is a warning only if it is spelt much like a known tag or a body's name.
#[doc(hidden)]
pub fn warn_of_unknown_tags(bodies: &[Body], known: &[&Body], whole_roster: bool, folder: &Folder) {
    let tags: Vec<&str> = known.iter().flat_map(|body| &body.tags).map(String::as_str).collect();
    for (body, skill) in bodies.iter().flat_map(|body| body.skills.iter().map(move |skill| (body, skill))) {
        for (tag, _) in skill.bonus.iter().filter(|(tag, _)| !tags.contains(&tag.as_str())) {
            let advice = match tags.iter().find(|known| is_misspelling(tag, known)) {
                Some(other) => format!("; did you mean `{other}`?"),
                None if known.iter().any(|body| body.name == *tag) => {
                    format!("; a body's name is not a tag, so give {tag} `tags = [\"{tag}\"]`")
                }
                None if whole_roster => String::new(),
                None => continue,
            };
            folder.warn(format!(
                "{}'s `{}` has a bonus against the tag `{tag}`, which no body here has{advice}",
                body.name, skill.name
            ));
        }
    }
}
