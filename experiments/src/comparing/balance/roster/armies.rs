//! The armies that a budget buys.

pub(super) const MOST_BODIES: usize = 12;
pub(super) const MOST_MEMBERS: u32 = 40;
pub(super) const MOST_ARMIES: usize = 20_000;

/// How many an army has of each of the roster's bodies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Army(pub [u8; MOST_BODIES]);

impl Army {
    pub fn has(self, body: usize) -> bool {
        self.0[body] > 0
    }

    pub fn size(self) -> u32 {
        self.0.iter().copied().map(u32::from).sum()
    }

    pub fn cost(self, prices: &[u32]) -> u32 {
        self.0.iter().zip(prices).map(|(&count, price)| u32::from(count) * price).sum()
    }

    /// The army in words, such as `3 spearman, 2 archer`.
    pub fn in_words(self, names: &[String]) -> String {
        let parts = self.0.iter().zip(names).filter(|(count, _)| **count > 0);
        parts.map(|(count, name)| format!("{count} {name}")).collect::<Vec<_>>().join(", ")
    }
}

/// Every army that has too little left to buy another member, or `None` if there are over [`MOST_ARMIES`].
///
/// An army of one body is there even if it could add a cheaper one, so that there is always one without each body.
pub(super) fn within(budget: u32, prices: &[u32]) -> Option<Vec<Army>> {
    // The cheapest body comes last, and takes whatever is left.
    let mut order: Vec<usize> = (0..prices.len()).collect();
    order.sort_by_key(|&body| std::cmp::Reverse(prices[body]));
    let mut armies = Vec::new();
    fill(&order, prices, budget, Army::default(), &mut armies)?;
    for (body, price) in
        prices.iter().enumerate().filter(|(_, price)| budget % **price >= prices[order[order.len() - 1]])
    {
        let mut army = Army::default();
        army.0[body] = (budget / price) as u8;
        armies.push(army);
    }
    Some(armies)
}

fn fill(bodies: &[usize], prices: &[u32], left: u32, mut army: Army, armies: &mut Vec<Army>) -> Option<()> {
    let Some((&body, later)) = bodies.split_first() else {
        armies.push(army);
        return (armies.len() <= MOST_ARMIES).then_some(());
    };
    let most = left / prices[body];
    (if later.is_empty() { most } else { 0 }..=most).try_for_each(|count| {
        army.0[body] = count as u8;
        fill(later, prices, left - count * prices[body], army, armies)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use hexgym_env::Seed;
    use std::collections::BTreeSet;

    #[test]
    fn the_armies_are_those_that_trying_every_count_gives() {
        let mut rng = Seed::new(0).rng();
        for _ in 0..100 {
            let (prices, budget) = ([(); 3].map(|()| 3 + rng.below(10) as u32), 12 + rng.below(15) as u32);
            let every = (0..1000).map(|digits: u32| {
                Army(std::array::from_fn(|body| {
                    if body < 3 { (digits / 10u32.pow(body as u32) % 10) as u8 } else { 0 }
                }))
            });
            let is_full = |army: &Army| {
                let used: Vec<usize> = (0..3).filter(|&body| army.has(body)).collect();
                let next = if let [only] = used[..] { prices[only] } else { *prices.iter().min().unwrap() };
                army.cost(&prices) <= budget && army.cost(&prices) + next > budget
            };
            let (found, expected) =
                (within(budget, &prices).unwrap(), every.filter(is_full).collect::<BTreeSet<_>>());
            assert!(
                found.len() == expected.len() && found.iter().all(|army| expected.contains(army)),
                "{prices:?} {budget}"
            );
        }
        assert!(within(400, &[10; MOST_BODIES]).is_none());
    }
}
