//! A genome of one script or decision tree for each group, in which the structure itself evolves.

use super::Genome;
use super::grammar::{Condition, Grammar};
use crate::evolution::genetic::Breeder;
use crate::evolution::optimiser::Plain;
use crate::evolution::settings::SizeLimits;
use crate::evolution::situations::{Situation, Survey};
use crate::support::inline;
use crate::support::mind_groups::{Group, MindGroups};
use crate::support::random::Draws;
use hexgym_env::input::Result;
use hexgym_env::{Mask, Rng, Spec};
use hexgym_minds::Blueprint;
use std::sync::Arc;
use toml::Table;

/// A change that does nothing or makes a mind too large is tried again, up to this many times.
const TRIES: usize = 8;
/// After each change, the probability that a mutation makes another.
const ANOTHER: f64 = 0.3;

/// One group's mind, as a structure that can be mutated and crossed.
pub trait Structure: Plain + PartialEq {
    /// The group's initial mind. `offered` are the actions that the group can take.
    fn first(group: &Group, grammar: &Grammar, offered: Mask) -> Result<Self>;

    /// Builds the mind for play. A script falls back on `otherwise`.
    fn build(&self, otherwise: Option<Arc<dyn Blueprint>>) -> Result<Arc<dyn Blueprint>>;

    /// The mind's file.
    fn write(&self, group: &Group, grammar: &Grammar) -> Table;

    /// Makes one random change, guided by the situations in `seen`, which must not be empty.
    fn mutate(&mut self, grammar: &Grammar, seen: &[Situation], rng: &mut Rng);

    fn cross(&self, other: &Self, rng: &mut Rng) -> Self;

    /// The conditions and actions of a script's rules, or of a tree's tests and leaves.
    fn pieces(&self) -> Vec<(Option<&Condition>, &[String])>;

    /// Whether the mind is within the limits of its file format.
    fn is_legal(&self) -> bool {
        true
    }

    /// The number of clauses and actions in the mind.
    fn size(&self) -> usize {
        self.pieces().iter().map(|(when, actions)| when.map_or(0, Condition::size) + actions.len()).sum()
    }
}

#[derive(Clone)]
pub struct Structures<S> {
    mind_groups: Arc<MindGroups>,
    grammars: Arc<[Grammar]>,
    /// The [`Group::otherwise`] of each group, which is loaded only once.
    fallbacks: Vec<Option<Arc<dyn Blueprint>>>,
    first: Vec<S>,
    limits: SizeLimits,
}

impl<S: Structure> Structures<S> {
    /// Builds the genome. `senses` lists, for each group, the senses that its conditions may test.
    pub fn new(
        spec: &Spec,
        mind_groups: MindGroups,
        senses: Vec<Vec<usize>>,
        limits: SizeLimits,
    ) -> Result<Self> {
        let (mut grammars, mut fallbacks, mut first) = (Vec::new(), Vec::new(), Vec::new());
        for (group, senses) in mind_groups.groups.iter().zip(senses) {
            let grammar = Grammar::new(spec.role_of(group.agents[0]), senses);
            first.push(S::first(group, &grammar, group.spec(spec).agents[group.agents[0]].offered)?);
            fallbacks.push(group.otherwise().map(|mind| inline::load(mind, &mind_groups.minds)).transpose()?);
            grammars.push(grammar);
        }
        Ok(Self { mind_groups: Arc::new(mind_groups), grammars: grammars.into(), fallbacks, first, limits })
    }

    /// Whether `structure` is a valid child of `parent`. A mind that is already above `max_size` may change, but not
    /// grow.
    fn allows(&self, structure: &S, parent: &S) -> bool {
        structure.size() <= self.limits.max_size.max(parent.size()) && structure.is_legal()
    }

    fn change(&self, genes: &mut [S], seen: &Survey, rng: &mut Rng) {
        for _ in 0..TRIES {
            let group = rng.below(genes.len());
            if !seen.0[group].is_empty() {
                let mut changed = genes[group].clone();
                changed.mutate(&self.grammars[group], &seen.0[group], rng);
                if changed != genes[group] && self.allows(&changed, &genes[group]) {
                    return genes[group] = changed;
                }
            }
        }
    }
}

impl<S: Structure> Genome for Structures<S> {
    type Genes = Vec<S>;

    fn first(&self) -> Vec<S> {
        self.first.clone()
    }

    fn decode(&self, genes: &Vec<S>) -> Result<Arc<dyn Blueprint>> {
        let parts =
            genes.iter().zip(&self.fallbacks).map(|(structure, fallback)| structure.build(fallback.clone()));
        Ok(self.mind_groups.combine(parts.collect::<Result<_>>()?))
    }

    fn storable(&self, genes: &Vec<S>) -> Result<Arc<dyn Blueprint>> {
        let groups = self.mind_groups.groups.iter().zip(&*self.grammars);
        self.mind_groups.assemble(
            genes
                .iter()
                .zip(groups)
                .map(|(structure, (group, grammar))| structure.write(group, grammar).into()),
        )
    }

    /// The fraction of the two candidates' rules or nodes that only one of them has.
    fn distance(&self, a: &Vec<S>, b: &Vec<S>) -> f64 {
        let (mut unshared, mut all) = (0, 0);
        for [a, b] in a.iter().zip(b).map(|(a, b)| [a.pieces(), b.pieces()]) {
            unshared += a.iter().filter(|piece| !b.contains(piece)).count()
                + b.iter().filter(|piece| !a.contains(piece)).count();
            all += a.len() + b.len();
        }
        unshared as f64 / all.max(1) as f64
    }

    fn penalty(&self, genes: &Vec<S>) -> f64 {
        self.limits.parsimony * genes.iter().map(S::size).sum::<usize>() as f64
    }

    fn surveyed(&self) -> Option<&MindGroups> {
        Some(&self.mind_groups)
    }
}

impl<S: Structure> Breeder for Structures<S> {
    type Genes = Vec<S>;

    /// Mutates the initial genes: a little if they come from a starting mind, and much more if they are empty.
    fn scatter(&self, seen: &Survey, rng: &mut Rng) -> Vec<S> {
        let mut genes = self.first.clone();
        let changes = if self.mind_groups.start.is_some() { 2 } else { 10 * genes.len() };
        (0..=rng.below(changes)).for_each(|_| self.change(&mut genes, seen, rng));
        genes
    }

    /// On average one group's mind is crossed. Each of the other groups copies one parent's mind whole.
    fn cross(&self, [a, b]: [&Vec<S>; 2], rng: &mut Rng) -> Vec<S> {
        let mixed = 1.0 / a.len() as f64;
        let child = |(a, b): (&S, &S)| {
            let [a, b] = if rng.chance(0.5) { [a, b] } else { [b, a] };
            let crossed = rng.chance(mixed).then(|| a.cross(b, rng));
            crossed.filter(|child| self.allows(child, a)).unwrap_or_else(|| a.clone())
        };
        a.iter().zip(b).map(child).collect()
    }

    fn mutate(&self, genes: &mut Vec<S>, seen: &Survey, rng: &mut Rng) {
        self.change(genes, seen, rng);
        while rng.chance(ANOTHER) {
            self.change(genes, seen, rng);
        }
    }
}
