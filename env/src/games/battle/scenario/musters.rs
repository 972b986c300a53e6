//! Draws the armies of each variant, and keeps some of them for `+test` alone.

use super::TEST;
use super::armies::{Armies, Army};
use crate::combat::Body;
use crate::input::{Node, Result};
use crate::{Rng, Seed};
use std::collections::BTreeMap;

/// By default there are about this many variants, if their combatants fit the limit.
const USUAL_VARIANTS: usize = 1024;
const MOST_VARIANTS: usize = 65_536;
/// The limit on the combatants of all the variants together.
const MOST_MEMBERS: usize = 1_000_000;
/// A faction is drawn this many times before the factions before it are drawn again.
const REDRAWS: usize = 64;
/// A variant is given up after this many new starts.
const RESTARTS: usize = 64;

/// For each recruit, the index of its body, or `None` if it takes no part.
pub(super) type Muster = Vec<Option<usize>>;

/// Divides armies into the held-out and the others. Armies with as many of each body count as the same, whichever
/// faction has them and in whatever order.
struct Division {
    percent: usize,
    /// Whether each army that has been met is held out.
    held_out: BTreeMap<Vec<usize>, bool>,
}

impl Division {
    /// Holds out new armies at even intervals. The likelier ones are met first, so both sides get their share of those.
    fn is_held_out(&mut self, army: &[Option<usize>]) -> bool {
        let (mut bodies, met): (Vec<usize>, _) =
            (army.iter().flatten().copied().collect(), self.held_out.len());
        bodies.sort_unstable();
        *self.held_out.entry(bodies).or_insert((met + 1) * self.percent / 100 > met * self.percent / 100)
    }

    /// Draws armies that are all held out, or none of which is.
    fn muster(&mut self, armies: &Armies, held_out: bool, rng: &mut Rng) -> Option<Muster> {
        let mut muster = vec![None; armies.recruits.len()];
        let mut fill = |army: &Army| {
            (0..REDRAWS).any(|_| {
                draw_army(armies, army, &mut muster, rng);
                !armies.varies(army) || self.is_held_out(&muster[army.members.clone()]) == held_out
            })
        };
        (0..RESTARTS).any(|_| armies.armies.iter().all(&mut fill)).then_some(muster)
    }

    /// Draws armies of which at least one is held out, for when some faction has too few armies to spare any.
    fn partly_held_out(&mut self, armies: &Armies, rng: &mut Rng) -> Option<Muster> {
        let mut muster = vec![None; armies.recruits.len()];
        let is_found = (0..REDRAWS * RESTARTS).any(|_| {
            armies.armies.iter().for_each(|army| draw_army(armies, army, &mut muster, rng));
            armies
                .armies
                .iter()
                .any(|army| armies.varies(army) && self.is_held_out(&muster[army.members.clone()]))
        });
        is_found.then_some(muster)
    }
}

fn draw_army(armies: &Armies, army: &Army, muster: &mut Muster, rng: &mut Rng) {
    for (index, recruit) in army.members.clone().zip(&armies.recruits[army.members.clone()]) {
        let mut mark = rng.below(recruit.bodies.iter().map(|&(_, weight)| weight).sum());
        let drawn = recruit
            .bodies
            .iter()
            .find(|&&(_, weight)| mark.checked_sub(weight).map(|rest| mark = rest).is_none());
        muster[index] = recruit.copy_of.map_or(drawn.map(|&(body, _)| body), |original| muster[original]);
    }
    for reserve in &army.reserves {
        muster[reserve.start + rng.below(reserve.len() + 1)..reserve.end].fill(None);
    }
}

fn held_out_percent(file: &Node) -> Result<usize> {
    let key = file.get("variants").and_then(|table| table.get("held_out"));
    match key.map_or(Ok(20), Node::percent)? {
        percent @ ..=50 => Ok(percent as usize),
        _ => Err(key.unwrap_or(file).error("at most 50 percent of the armies can be held out")),
    }
}

/// Whether the scenario means to hold out some of its armies.
pub(super) fn are_held_out(file: &Node, armies: &Armies) -> Result<bool> {
    Ok(held_out_percent(file)? > 0 && armies.armies.iter().any(|army| armies.varies(army)))
}

/// The armies of each variant of the game, or with `is_test` of its `+test`. Each of the `maps` gets as many.
pub(super) fn draw(
    file: &Node,
    armies: &Armies,
    maps: usize,
    seed: Seed,
    is_test: bool,
) -> Result<Vec<Muster>> {
    let key = |name| file.get("variants").and_then(|table| table.get(name));
    let (varies, combatants) = (armies.armies.iter().any(|army| armies.varies(army)), armies.recruits.len());
    if let Some(stray) = key("armies").or(key("held_out")).filter(|_| !varies) {
        return Err(
            stray.error("this is for armies that are drawn, and every member has one `body` and one `count`")
        );
    }
    let most = MOST_VARIANTS.min(MOST_MEMBERS / combatants.max(1));
    let usual = if varies { USUAL_VARIANTS.div_ceil(maps).min(most / maps).max(1) } else { 1 };
    let count = maps * key("armies").map_or(Ok(usual), |node| node.whole(1..=MOST_VARIANTS))?;
    if count > most {
        return Err(key("armies").unwrap_or(file.need("map")?).error(format!(
            "that makes {count} variants, and with {combatants} combatants the limit is {most}"
        )));
    }
    let (mut division, rng) =
        (Division { percent: held_out_percent(file)?, held_out: BTreeMap::new() }, &mut seed.rng());
    let mut pool = |held_out: bool| -> Result<Vec<Muster>> {
        let pool: Option<_> = (0..count).map(|_| division.muster(armies, held_out, rng)).collect();
        let pool = pool.or_else(|| {
            (0..count).map(|_| division.partly_held_out(armies, rng).filter(|_| held_out)).collect()
        });
        let cause = || {
            let (percent, different) = (division.percent, division.held_out.len());
            format!(
                "only {different} different armies can be drawn, too few to hold out {percent} percent for `+{TEST}`; \
                 set `held_out` under [variants] to a higher percent, or to 0"
            )
        };
        pool.ok_or_else(|| key("held_out").or(file.get("faction")).unwrap_or(file).error(cause()))
    };
    // The game's own armies are always drawn first, because they settle which armies are held out.
    let own = pool(false)?;
    if is_test && are_held_out(file, armies)? { pool(true) } else { Ok(own) }
}

/// Describes each faction's army, given its name and its members' bodies, as in `red: 2 soldier, 1 archer; blue: 3 brute`.
pub(crate) fn in_words<'a>(
    armies: impl Iterator<Item = (&'a str, impl Iterator<Item = Option<usize>>)>,
    bodies: &[Body],
) -> String {
    let armies = armies.map(|(name, members)| {
        let mut counts = BTreeMap::new();
        members.flatten().for_each(|body| *counts.entry(body).or_insert(0) += 1);
        let counts: Vec<String> =
            counts.iter().map(|(&body, count)| format!("{count} {}", bodies[body].name)).collect();
        format!("{name}: {}", counts.join(", "))
    });
    armies.collect::<Vec<_>>().join("; ")
}
