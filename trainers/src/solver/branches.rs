//! A source of randomness that enumerates every random outcome in turn, instead of sampling one.

use hexgym_env::{Chance, Die, Roll};

#[derive(Default)]
pub(super) struct Branches {
    /// For each random event so far, the index of the outcome taken and the number of outcomes.
    path: Vec<(u32, u32)>,
    depth: usize,
    chance: f64,
}

impl Branches {
    /// Runs `play` once for each combination of outcomes of its random events.
    #[inline]
    pub fn each(&mut self, mut play: impl FnMut(&mut Self)) {
        loop {
            (self.depth, self.chance) = (0, 1.0);
            play(self);
            while self.path.pop_if(|(way, ways)| *way + 1 == *ways).is_some() {}
            let Some((way, _)) = self.path.last_mut() else { return };
            *way += 1;
        }
    }

    /// The probability of the branch that was just played.
    pub fn chance(&self) -> f64 {
        self.chance
    }

    fn fork(&mut self, ways: u32) -> u32 {
        if self.depth == self.path.len() {
            self.path.push((0, ways));
        }
        self.depth += 1;
        self.path[self.depth - 1].0
    }
}

impl Chance for Branches {
    fn roll(&mut self) -> Roll {
        Roll::default()
    }

    fn happens(&mut self, _die: Die, times: u32, out_of: u32) -> bool {
        if times == 0 || times >= out_of {
            return times > 0;
        }
        let happens = self.fork(2) == 0;
        self.chance *= f64::from(if happens { times } else { out_of - times }) / f64::from(out_of);
        happens
    }

    fn pick(&mut self, _die: Die, count: u32) -> u32 {
        self.chance /= f64::from(count);
        self.fork(count)
    }
}
