//! The grid of cells, and the bookkeeping that keeps lucky candidates from holding them.
//!
//! A cell keeps a few members, and its elite is the one whose fitness is highest after its likely luck is taken off.
//! Members are scored again while it is in doubt which is the best, and move if that shows that they belong in another
//! cell. This follows adaptive sampling (Justesen, Risi and Mouret, 2019).

use crate::Style;
use hexgym_env::gym::Tally;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The most members of a cell.
pub(in crate::evolution) const DEPTH: usize = 4;
/// A doubt that is smaller than this comes from rounding, and not from noise.
const ROUNDING: f64 = 1e-9;
/// The noise is averaged over about this many repeats, since it changes as the minds improve.
const NOISE_MEMORY: u64 = 256;

/// The sums over some episodes of one candidate.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Record {
    pub episodes: u64,
    pub fitness: f64,
    /// The sum of each style's readings, and their number.
    pub readings: Vec<[f64; 2]>,
    pub tally: Tally,
}

impl Record {
    pub fn add(&mut self, other: &Self) {
        self.episodes += other.episodes;
        self.fitness += other.fitness;
        self.tally += other.tally;
        self.readings.resize(other.readings.len(), [0.0; 2]);
        let sums = self.readings.as_flattened_mut().iter_mut();
        sums.zip(other.readings.as_flattened()).for_each(|(sum, more)| *sum += more);
    }

    pub fn mean(&self) -> f64 {
        self.fitness / self.episodes as f64
    }

    /// The mean of each style's readings, or 0 if it had none.
    pub fn styles(&self) -> impl Iterator<Item = f64> {
        self.readings.iter().map(|[sum, count]| sum / count.max(1.0))
    }

    /// The index of the cell that these styles fall in.
    pub fn cell(&self, axes: &[Style]) -> usize {
        axes.iter()
            .zip(self.styles())
            .fold(0, |cell, (axis, style)| cell * (axis.edges.len() + 1) + axis.bin(style))
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Member<Genes> {
    pub genes: Genes,
    pub record: Record,
}

/// A member's cell, and its index among the members of that cell.
pub(super) type Place = (usize, usize);

#[derive(Serialize, Deserialize)]
pub(super) struct Grid<Genes> {
    /// The members of each cell that has any, the elite first.
    cells: BTreeMap<usize, Vec<Member<Genes>>>,
    /// The variance of one episode's fitness, as `repeats` second scorings have shown it.
    variance: f64,
    repeats: u64,
}

impl<Genes: PartialEq> Grid<Genes> {
    /// Until something is scored twice, the noise is taken to be that of a fair win or loss.
    pub fn new() -> Self {
        Self { cells: BTreeMap::new(), variance: 1.0, repeats: 0 }
    }

    pub fn cells(&self) -> usize {
        self.cells.len()
    }

    pub fn member(&self, (cell, index): Place) -> &Member<Genes> {
        &self.cells[&cell][index]
    }

    /// A cautious and a hopeful estimate of the fitness. The first takes off two standard errors, because a newcomer is the
    /// luckiest of many, and must not displace an elite that has been scored well.
    fn bounds(variance: f64, record: &Record) -> [f64; 2] {
        let error = (variance / record.episodes as f64).sqrt();
        [record.mean() - 2.0 * error, record.mean() + error]
    }

    /// The cells, with that of the best elite first.
    fn ranked_cells(&self) -> impl Iterator<Item = (usize, &[Member<Genes>])> {
        let keyed = self
            .cells
            .iter()
            .map(|(&cell, members)| (Self::bounds(self.variance, &members[0].record)[0], cell, members));
        let mut ranked: Vec<_> = keyed.collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked.into_iter().map(|(_, cell, members)| (cell, &members[..]))
    }

    /// Each cell's elite, the best first.
    pub fn elites(&self) -> impl Iterator<Item = &Member<Genes>> {
        self.ranked_cells().map(|(_, members)| &members[0])
    }

    /// Up to `most` members that are worth scoring again: elites whose fitness is uncertain, and others that may be
    /// better than their elite. Each counts by how often a `tournament` makes its cell a parent.
    pub fn doubtful(&self, most: usize, tournament: usize) -> Vec<Place> {
        let mut doubts = Vec::new();
        for (rank, (cell, members)) in self.ranked_cells().enumerate() {
            let weight = libm::pow(1.0 - rank as f64 / self.cells() as f64, (tournament - 1) as f64);
            let [least, _] = Self::bounds(self.variance, &members[0].record);
            for (index, member) in members.iter().enumerate() {
                let [_, highest] = Self::bounds(self.variance, &member.record);
                // The best is always a choice, so that noise is noticed even if none has been seen yet.
                if rank + index == 0 || (highest - least > ROUNDING && highest >= members[0].record.mean()) {
                    doubts.push((weight * (highest - least), (cell, index)));
                }
            }
        }
        doubts.sort_by(|a, b| b.0.total_cmp(&a.0));
        doubts.into_iter().take(most).map(|(_, place)| place).collect()
    }

    /// Takes in a generation: further episodes of the members at some different places, and new candidates.
    pub fn update(&mut self, axes: &[Style], mut again: Vec<(Place, Record)>, new: Vec<Member<Genes>>) {
        // Removing from the back leaves the other places valid.
        again.sort_by_key(|(place, _)| std::cmp::Reverse(*place));
        let mut entrants = Vec::new();
        for ((cell, index), record) in again {
            let mut member = self.cells.get_mut(&cell).expect("the place has a member").remove(index);
            let gap = record.mean() - member.record.mean();
            let variance = gap * gap / (1.0 / record.episodes as f64 + 1.0 / member.record.episodes as f64);
            self.repeats += 1;
            self.variance += (variance - self.variance) / self.repeats.min(NOISE_MEMORY) as f64;
            member.record.add(&record);
            entrants.push(member);
        }
        for entrant in entrants.into_iter().chain(new) {
            let members = self.cells.entry(entrant.record.cell(axes)).or_default();
            match members.iter_mut().find(|member| member.genes == entrant.genes) {
                Some(same) => same.record.add(&entrant.record),
                None => members.push(entrant),
            }
        }
        let bounds = |member: &Member<Genes>| Self::bounds(self.variance, &member.record);
        self.cells.retain(|_, members| {
            members.sort_by(|a, b| bounds(b)[0].total_cmp(&bounds(a)[0]));
            if let Some((_, others)) = members.split_first_mut() {
                others.sort_by(|a, b| bounds(b)[1].total_cmp(&bounds(a)[1]));
            }
            members.truncate(DEPTH);
            !members.is_empty()
        });
    }
}
