//! How often each action is chosen.

use hexgym_env::input::Result;
use hexgym_env::{Action, Agent, Mask, Spec};
use hexgym_minds::{AnyMind, ByBody, Counted};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

type Counts = Arc<[AtomicU64; Mask::CAPACITY]>;

/// The action counts of one faction's combatants that share a body.
#[derive(Clone, Debug)]
pub(crate) struct Usage {
    pub faction: usize,
    pub body: String,
    actions: Vec<(String, u64)>,
}

impl Usage {
    /// Each action that the body has, with its count and its share, the most used first.
    pub fn shares(&self) -> impl Iterator<Item = (&str, u64, f64)> {
        let total: u64 = self.actions.iter().map(|(_, count)| count).sum();
        self.actions
            .iter()
            .map(move |(name, count)| (name.as_str(), *count, *count as f64 / total.max(1) as f64))
    }
}

/// The action counts for each pair of faction and body.
#[derive(Default)]
pub(super) struct Counter(BTreeMap<(usize, usize), (Mask, Counts)>);

impl Counter {
    /// Wraps the minds so that their actions are counted. The counts are complete once the minds are dropped.
    pub fn watch(&mut self, spec: &Spec, lineup: Vec<AnyMind>) -> Result<Vec<AnyMind>> {
        let watched = |(agent, mind): (Agent, AnyMind)| {
            let with_body = |spec: &Spec| {
                let seat = &spec.agents[agent];
                let Some(body) = seat.body.filter(|_| seat.role == 0) else { return Ok(mind.clone()) };
                let new = || (seat.offered, Arc::new([const { AtomicU64::new(0) }; Mask::CAPACITY]));
                let (_, total) = self.0.entry((seat.faction, body)).or_insert_with(new);
                Ok(AnyMind::new(Counted { mind: mind.clone(), choices: Share::of(total), pooled: false }))
            };
            ByBody::new(spec, agent, with_body).map(ByBody::into_mind)
        };
        lineup.into_iter().enumerate().map(watched).collect()
    }

    pub fn usage(self, spec: &Spec) -> Vec<Usage> {
        let usage = |((faction, body), (offered, counts)): ((usize, usize), (Mask, Counts))| {
            let count = |action: Action| {
                (spec.roles[0].actions[action].clone(), counts[action].load(Ordering::Relaxed))
            };
            let mut actions: Vec<_> = offered.iter().map(count).collect();
            actions.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
            Usage { faction, body: spec.bodies[body].name.clone(), actions }
        };
        self.0.into_iter().map(usage).collect()
    }
}

/// One mind's action counts, which are added to the shared total when it is dropped. Each clone counts for itself, so
/// that threads do not contend.
struct Share {
    own: [u64; Mask::CAPACITY],
    total: Counts,
}

impl Share {
    fn of(total: &Counts) -> Self {
        Self { own: [0; Mask::CAPACITY], total: total.clone() }
    }
}

impl AsMut<[u64]> for Share {
    fn as_mut(&mut self) -> &mut [u64] {
        &mut self.own
    }
}

impl Clone for Share {
    fn clone(&self) -> Self {
        Self::of(&self.total)
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        for (total, &own) in self.total.iter().zip(&self.own).filter(|(_, own)| **own > 0) {
            total.fetch_add(own, Ordering::Relaxed);
        }
    }
}
