//! Gathers the decisions of many games, so that a policy that is slow to call answers them all at once.

use std::any::Any;

/// The decisions that have been put to one policy.
pub trait Questionnaire: Any {
    /// Answers every decision, and leaves each answer with the mind that asked.
    fn answer(&mut self);
}

/// The unanswered decisions, grouped by policy.
#[derive(Default)]
pub struct Questions(Vec<(usize, Box<dyn Questionnaire>)>);

impl Questions {
    /// The decisions of the policy with this id. `new` makes an empty list of them if there is none yet.
    pub fn of<Q: Questionnaire>(&mut self, policy: usize, new: impl FnOnce() -> Q) -> &mut Q {
        let place = self.0.iter().position(|(known, _)| *known == policy).unwrap_or_else(|| {
            self.0.push((policy, Box::new(new())));
            self.0.len() - 1
        });
        let any: &mut dyn Any = &mut *self.0[place].1;
        any.downcast_mut().expect("a policy has one type of questionnaire")
    }

    /// Has each policy answer its decisions.
    pub fn answer(&mut self) {
        self.0.drain(..).for_each(|(_, mut questionnaire)| questionnaire.answer());
    }
}
