//! Making a duel from two bodies, or from its name.

use super::mechanics::Extras;
use super::{Duel, LAST_TICK, PAUSE, Side, VERSION, defaults, lanes, senses};
use crate::combat::mechanics::warn_of_unknown_tags;
use crate::combat::{Body, Skill, SkillKind};
use crate::input::{Folder, InputError, Result};
use crate::{Action, Mask, Role, Spec};

/// The end of the name of a duel that honours its bodies' `recovery`.
const RECOVERY: &str = "+recovery";

impl Duel {
    /// A duel between two bodies. Its actions are the union of theirs, starting with those of `first`. Whatever needs a
    /// board (moves, ranges, areas and ammunition) is ignored, and so is `recovery`.
    #[must_use]
    pub fn new(first: Body, second: Body) -> Self {
        Self::between(first, second, false)
    }

    /// Like [`new`](Self::new), but each body regains what its `recovery` says. This is the game `duel:A,B+recovery`.
    #[must_use]
    pub fn with_recovery(first: Body, second: Body) -> Self {
        Self::between(first, second, true)
    }

    fn between(mut first: Body, mut second: Body, with_recovery: bool) -> Self {
        for body in [&mut first, &mut second] {
            body.skills.retain(|skill| !matches!(skill.kind, SkillKind::Move | SkillKind::Reload));
        }
        let name =
            format!("duel:{},{}{}", first.name, second.name, if with_recovery { RECOVERY } else { "" });
        let mut actions: Vec<String> = Vec::new();
        for skill in first.skills.iter().chain(&second.skills) {
            if !actions.contains(&skill.name) {
                actions.push(skill.name.clone());
            }
        }
        let mut bodies = vec![first.clone()];
        if second != first {
            let name =
                if second.name == first.name { format!("{}-2", second.name) } else { second.name.clone() };
            bodies.push(Body { name, ..second.clone() });
        }
        let mut role = Role::new("combatant", senses::describe(&bodies, &actions), actions);
        let discount = defaults::discount([&first, &second]);
        let sides = [first, second].map(|body| Side::new(body, &role));
        let extras = Extras::new(&sides, with_recovery);
        role.senses.extend(extras.iter().flat_map(|extras| extras.fields.describe()));
        role.table = defaults::state(&role, sides.each_ref().map(|side| &side.body));

        let tables = lanes::Tables::for_both(&sides, role.actions.len()).filter(|_| extras.is_none());
        let scales = std::array::from_fn(|sense| role.senses[sense].scale());
        (role.default_mind, role.pause) = ("veteran".to_owned(), Some(PAUSE));
        let mut spec = Spec::new(&name, VERSION, &["first", "second"], role);
        for (index, seat) in spec.agents.iter_mut().enumerate() {
            seat.offered = sides[index].legal_at[sides[index].body.fp as usize];
            seat.body = Some(index.min(bodies.len() - 1));
        }
        (spec.bodies, spec.discount, spec.lockstep) = (bodies, discount, crate::simd::LANES);
        spec.stall = -1.0;
        spec.last_tick = Some(LAST_TICK);
        let can_act =
            u8::from(!sides[0].body.skills.is_empty()) | u8::from(!sides[1].body.skills.is_empty()) << 1;
        Self { spec, sides, can_act, tables, scales, extras }
    }

    pub(in crate::games) fn load(text: &str, folder: &Folder) -> Result<Self> {
        let (bodies, option) = Self::split_option(text, folder);
        let names = Self::split(bodies, folder).ok_or_else(|| {
            InputError::new(format!("a duel takes two bodies, as in `duel:soldier,brute`, not `{bodies}`"))
        })?;
        // A scenario rejects this ambiguity. A duel only warns, as the working directory may hold unrelated files.
        for ambiguity in names.iter().filter_map(|name| Body::ambiguity(name, folder)) {
            folder.warn(format!("the duel has the built-in body, but {ambiguity}"));
        }
        let bodies = [Body::load(names[0], folder)?, Body::load(names[1], folder)?];
        warn_of_unknown_tags(&bodies, &bodies.each_ref(), false, folder);
        if !option.is_empty() && bodies.iter().all(|body| body.recovery.is_none()) {
            folder.warn(format!("`{RECOVERY}` changes nothing, since neither body has a `recovery`"));
        }
        let [first, second] = bodies;
        Ok(Self::between(first, second, !option.is_empty()))
    }

    /// Splits `A,B+recovery` into the bodies and the option, which is empty if there is none. A file's name that ends
    /// like the option is left whole.
    #[doc(hidden)]
    #[must_use]
    pub fn split_option<'a>(text: &'a str, folder: &Folder) -> (&'a str, &'static str) {
        let is_file = || Self::split(text, folder).is_some_and(|[_, last]| folder.holds(last));
        text.trim_end()
            .strip_suffix(RECOVERY)
            .filter(|_| !is_file())
            .map_or((text, ""), |bodies| (bodies, RECOVERY))
    }

    /// Splits `A,B` into the two bodies' names. A path may contain commas too, so if there are several, this splits at
    /// the first one that leaves a built-in body or a file on each side.
    #[doc(hidden)]
    #[must_use]
    pub fn split<'a>(bodies: &'a str, folder: &Folder) -> Option<[&'a str; 2]> {
        let mut ways =
            bodies.match_indices(',').map(|(at, _)| [&bodies[..at], &bodies[at + 1..]].map(str::trim));
        let only_one = bodies.matches(',').count() == 1;
        ways.find(|names| only_one || names.iter().all(|name| Body::is_built_in(name) || folder.holds(name)))
    }
}

impl Side {
    fn new(body: Body, role: &Role) -> Self {
        let own =
            |action: Action| body.skills.iter().find(|skill| Some(&skill.name) == role.actions.get(action));
        let offered: Mask = (0..role.actions.len()).filter(|&action| own(action).is_some()).collect();
        let skills: [Skill; Mask::CAPACITY] =
            std::array::from_fn(|action| own(action).cloned().unwrap_or_default());
        let legal = |fp| offered.iter().filter(|&action| skills[action].affordable(fp)).collect();
        Self { legal_at: (0..=body.fp).map(legal).collect(), body, skills }
    }
}
