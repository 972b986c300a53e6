//! The `Mind` trait, which every policy implements.

use crate::{Action, Decisions, Outcome, Questions, Rng, Status, View};

/// A policy that chooses actions for one agent.
///
/// # Example
///
/// The actions are looked up by name once, and the mind then uses their indices.
///
/// ```
/// use hexgym_env::gym::play;
/// use hexgym_env::{Action, Game, Mind, Rng, Seed, View, games};
///
/// /// Slashes while it has the fatigue points, and otherwise rests.
/// #[derive(Clone)]
/// struct Slasher {
///     slash: Action,
///     rest: Action,
/// }
///
/// impl Mind for Slasher {
///     fn act(&mut self, view: &dyn View, _rng: &mut Rng) -> Action {
///         if view.legal().contains(self.slash) { self.slash } else { self.rest }
///     }
/// }
///
/// let game = games::load("duel:soldier,soldier")?;
/// let action = |name| game.spec().roles[0].action(name).expect("a soldier has this action");
/// let slasher = Slasher { slash: action("slash"), rest: action("rest") };
/// let sleeper = Slasher { slash: slasher.rest, ..slasher };
/// let tally = play(&game, &mut [slasher, sleeper], 0, Seed::new(0), 0..100);
/// assert_eq!(tally.wins, 100);
/// # Ok::<(), hexgym_env::input::InputError>(())
/// ```
pub trait Mind {
    /// Chooses a legal action. All randomness must come from `rng`. The caller panics if the action is illegal.
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action;

    /// Clears any memory of the last episode.
    #[inline]
    fn reset(&mut self) {}

    /// Explains the mind's last choice in a few words. `view` is the view that it chose from.
    fn reason(&self, _view: &dyn View) -> String {
        String::new()
    }

    /// Whether the last choice fell back to another mind or to a random action, because no rule or table row applied.
    fn fell_back(&self, _view: &dyn View) -> bool {
        false
    }

    /// If the policy depends only on `view`, writes the probability of each action and returns true. The solver accepts
    /// only such minds.
    fn chances(&self, _view: &dyn View, _chances: &mut [f64]) -> bool {
        false
    }

    /// If the mind has action values, writes them and returns true. Only the values of legal actions are meaningful.
    fn values(&self, _view: &dyn View, _values: &mut [f64]) -> bool {
        false
    }

    /// Whether the mind's choices depend on no state of its own. One such mind may be asked to choose for many duels
    /// side by side, which is faster, and may be [`reset`](Self::reset) in the middle of them.
    #[inline]
    fn is_memoryless(&self) -> bool {
        false
    }

    /// An id that memoryless minds with the same policy share, so that one of them can choose for all their agents in a
    /// batch. It is `None` if batching would not make the mind faster.
    #[doc(hidden)]
    fn shared_policy(&self) -> Option<usize> {
        None
    }

    /// Chooses for a batch of decisions, with exactly the results that [`act`](Self::act) would give in each row.
    #[doc(hidden)]
    fn act_together(&mut self, decisions: &mut dyn Decisions) {
        decisions.choose(&mut |_, view, rng| self.act(view, rng));
    }

    /// Whether the mind is much faster if its decisions in many games are first gathered by [`pose`](Self::pose).
    #[doc(hidden)]
    fn takes_questions(&self) -> bool {
        false
    }

    /// Adds the decision that [`act`](Self::act) will next be asked for to `questions`, unless it has done so already.
    #[doc(hidden)]
    fn pose(&mut self, _view: &dyn View, _questions: &mut Questions) {}

    /// Whether the mind must be told its rewards and the end of each episode, by the next two methods.
    #[doc(hidden)]
    fn listens(&self) -> bool {
        false
    }

    /// Receives a reward of its faction.
    #[doc(hidden)]
    fn earn(&mut self, _reward: f32) {}

    /// Learns how the episode ended. After a cut-off, an agent that is still active also gets its last `view`.
    #[doc(hidden)]
    fn finish(&mut self, _status: Status, _outcome: Outcome, _view: Option<&dyn View>) {}
}

/// The mind that chooses uniformly among the legal actions.
#[derive(Clone, Copy, Debug)]
pub struct Random;

impl Mind for Random {
    #[inline]
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
        view.legal().pick(rng)
    }

    fn reason(&self, _view: &dyn View) -> String {
        "at random".to_owned()
    }

    fn chances(&self, view: &dyn View, chances: &mut [f64]) -> bool {
        view.legal().share_evenly(chances)
    }

    fn is_memoryless(&self) -> bool {
        true
    }

    #[inline]
    fn act_together(&mut self, decisions: &mut dyn Decisions) {
        decisions.pick(None);
    }
}
