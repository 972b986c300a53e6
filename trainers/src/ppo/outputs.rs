//! The policy has an output only for the actions that its agents are offered, so it numbers actions differently.

use hexgym_env::{Action, Mask};

pub(super) struct Outputs {
    /// The action of each output.
    pub actions: Vec<Action>,
    /// The lower actions that have no output, highest first.
    gaps: Vec<Action>,
}

impl Outputs {
    pub fn new(offered: Mask) -> Self {
        let end = offered.iter().last().unwrap_or(0);
        Self {
            actions: offered.iter().collect(),
            gaps: (0..end).rev().filter(|&action| !offered.contains(action)).collect(),
        }
    }

    /// The outputs of some offered actions.
    #[inline]
    pub fn of_actions(&self, actions: Mask) -> Mask {
        let close_gap = |bits: u64, &gap: &Action| bits & ((1 << gap) - 1) | bits >> (gap + 1) << gap;
        Mask::from_bits(self.gaps.iter().fold(actions.bits(), close_gap))
    }

    /// The output of an offered action.
    #[inline]
    pub fn of_action(&self, action: Action) -> usize {
        self.actions.partition_point(|&other| other < action)
    }
}

#[test]
fn outputs_number_the_offered_actions_in_order() {
    let mut rng = hexgym_env::Seed::new(0).rng();
    for _ in 0..1000 {
        let offered = Mask::from_bits(rng.word()).with(rng.below(64), true);
        let (outputs, legal) = (Outputs::new(offered), offered & Mask::from_bits(rng.word()));
        assert!(outputs.of_actions(legal).iter().map(|output| outputs.actions[output]).eq(legal.iter()));
        assert!(outputs.of_actions(legal).iter().eq(legal.iter().map(|action| outputs.of_action(action))));
    }
}
