//! A cache of the veteran's choices in duels. Its lookahead costs far more than a step of the game, and a duel
//! returns to the same positions many times.

use hexgym_env::combat::Body;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// A duel is not cached if it has more positions, or more pages (pairs of hp), than these. A position takes one byte.
const MOST_POSITIONS: usize = 1 << 26;
const MOST_PAGES: usize = 1 << 16;
/// How many pairs of bodies keep their caches when no mind is bound to them.
const MOST_KEPT: usize = 4;

/// All that the veteran observes in a duel, with its own side first. Hp and fp never exceed the body's maximum.
#[derive(Clone, Copy)]
pub(super) struct Sighting {
    pub hp: [u32; 2],
    pub fp: [u32; 2],
    /// What the foe is doing: `FREE`, `STUNNED`, or `FIRST_SKILL` plus the index of the skill that it has declared.
    pub activity: u32,
    pub ticks_left: u32,
}

pub(super) const FREE: u32 = 0;
pub(super) const STUNNED: u32 = 1;
pub(super) const FIRST_SKILL: u32 = 2;

/// The skill that the veteran chose in each position of one pair of bodies. A choice depends on nothing else, so
/// threads share the cache without a lock, and the order in which they fill it cannot matter.
pub(super) struct ChoiceCache {
    bodies: [Body; 2],
    /// The number of possible values of `Sighting::ticks_left`.
    durations: usize,
    page_length: usize,
    /// A page for each pair of hp, allocated on first use. An entry is a skill's index plus 1, or 0 if not yet known.
    pages: Vec<OnceLock<Box<[AtomicU8]>>>,
}

/// The most recently used caches, kept so that a mind that is bound many times does not start with an empty one.
#[derive(Default)]
pub(super) struct ChoiceCaches(Mutex<Vec<Arc<ChoiceCache>>>);

impl ChoiceCaches {
    pub fn for_bodies(&self, bodies: &[Body; 2]) -> Arc<ChoiceCache> {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = kept.iter().position(|cache| cache.bodies == *bodies);
        let cache = known.map_or_else(|| Arc::new(ChoiceCache::new(bodies)), |place| kept.remove(place));
        kept.insert(0, cache.clone());
        kept.truncate(MOST_KEPT);
        cache
    }
}

impl ChoiceCache {
    fn new(bodies @ [own, foe]: &[Body; 2]) -> Self {
        let durations = foe.skills.iter().map(|skill| skill.ticks);
        let longest = durations.chain(own.skills.iter().map(|skill| skill.attack.stun)).max().unwrap_or(0);
        let (durations, activities) = (longest as usize + 1, FIRST_SKILL as usize + foe.skills.len());
        let pairs = |own: u32, foe: u32| (own as usize + 1).saturating_mul(foe as usize + 1);
        let page_length = pairs(own.fp, foe.fp).saturating_mul(activities * durations);
        let pages = pairs(own.hp, foe.hp);
        let pages = if pages <= MOST_PAGES && page_length <= MOST_POSITIONS / pages { pages } else { 0 };
        Self {
            bodies: bodies.clone(),
            durations,
            page_length,
            pages: (0..pages).map(|_| OnceLock::new()).collect(),
        }
    }

    /// The index of the skill to declare. `choose` is called only on a cache miss.
    #[inline(always)]
    pub fn get_or_choose(&self, seen: Sighting, choose: impl FnOnce() -> usize) -> usize {
        let (Sighting { hp, fp, activity, ticks_left }, [own, foe]) = (seen, &self.bodies);
        if self.pages.is_empty() || ticks_left as usize >= self.durations {
            return choose();
        }
        let page = self.pages[(hp[0] * (foe.hp + 1) + hp[1]) as usize]
            .get_or_init(|| (0..self.page_length).map(|_| AtomicU8::new(0)).collect());
        let points = (activity * (own.fp + 1) + fp[0]) * (foe.fp + 1) + fp[1];
        let entry = &page[points as usize * self.durations + ticks_left as usize];
        if entry.load(Relaxed) == 0 {
            entry.store(choose() as u8 + 1, Relaxed);
        }
        usize::from(entry.load(Relaxed) - 1)
    }
}
