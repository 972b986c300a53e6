//! `AnyMind`: a mind whose type is chosen at run time.

use crate::lookup::TablePlayer;
use crate::prefer::Prefer;
use hexgym_env::Decisions;
use hexgym_env::{Action, Mind, Outcome, Questions, Random, Rng, Status, View};

/// Any mind, bound to a game and ready to play one agent. The simplest kinds are held inline instead of boxed,
/// because a virtual call would cost as much as their whole decision.
#[derive(Clone)]
pub struct AnyMind(pub(crate) Kind);

#[derive(Clone)]
pub(crate) enum Kind {
    Random,
    Prefer(Prefer),
    Table(TablePlayer),
    Boxed(Box<dyn CloneableMind>),
}

pub(crate) trait CloneableMind: Mind + Send + Sync {
    fn duplicate(&self) -> Box<dyn CloneableMind>;
}

impl<M: Mind + Clone + Send + Sync + 'static> CloneableMind for M {
    fn duplicate(&self) -> Box<dyn CloneableMind> {
        Box::new(self.clone())
    }
}

impl Clone for Box<dyn CloneableMind> {
    fn clone(&self) -> Self {
        (**self).duplicate()
    }
}

impl AnyMind {
    /// Wraps a mind. Each agent and each thread gets a clone, so keep large parts behind an `Arc`.
    pub fn new(mind: impl Mind + Clone + Send + Sync + 'static) -> Self {
        Self(Kind::Boxed(Box::new(mind)))
    }

    /// The mind, unless it is one of the inline kinds, which keep no memory and take no feedback.
    #[inline]
    fn boxed(&mut self) -> Option<&mut (dyn CloneableMind + 'static)> {
        if let Kind::Boxed(mind) = &mut self.0 { Some(&mut **mind) } else { None }
    }

    fn inner(&self) -> &dyn Mind {
        match &self.0 {
            Kind::Random => &Random,
            Kind::Prefer(mind) => mind,
            Kind::Table(mind) => mind,
            Kind::Boxed(mind) => &**mind,
        }
    }
}

impl Mind for AnyMind {
    #[inline(always)]
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
        match &mut self.0 {
            Kind::Random => Random.act(view, rng),
            Kind::Prefer(mind) => mind.act(view, rng),
            Kind::Table(mind) => mind.act(view, rng),
            Kind::Boxed(mind) => mind.act(view, rng),
        }
    }

    fn reason(&self, view: &dyn View) -> String {
        self.inner().reason(view)
    }

    fn fell_back(&self, view: &dyn View) -> bool {
        self.inner().fell_back(view)
    }

    fn chances(&self, view: &dyn View, chances: &mut [f64]) -> bool {
        self.inner().chances(view, chances)
    }

    fn values(&self, view: &dyn View, values: &mut [f64]) -> bool {
        self.inner().values(view, values)
    }

    #[inline]
    fn reset(&mut self) {
        self.boxed().into_iter().for_each(Mind::reset);
    }

    fn takes_questions(&self) -> bool {
        self.inner().takes_questions()
    }

    fn pose(&mut self, view: &dyn View, questions: &mut Questions) {
        self.boxed().into_iter().for_each(|mind| mind.pose(view, questions));
    }

    fn listens(&self) -> bool {
        self.inner().listens()
    }

    fn earn(&mut self, reward: f32) {
        self.boxed().into_iter().for_each(|mind| mind.earn(reward));
    }

    fn finish(&mut self, status: Status, outcome: Outcome, view: Option<&dyn View>) {
        self.boxed().into_iter().for_each(|mind| mind.finish(status, outcome, view));
    }

    fn is_memoryless(&self) -> bool {
        self.inner().is_memoryless()
    }

    fn shared_policy(&self) -> Option<usize> {
        self.inner().shared_policy()
    }

    #[inline]
    fn act_together(&mut self, decisions: &mut dyn Decisions) {
        match &mut self.0 {
            Kind::Random => Random.act_together(decisions),
            Kind::Prefer(mind) => mind.act_together(decisions),
            Kind::Table(mind) => mind.act_together(decisions),
            Kind::Boxed(mind) => mind.act_together(decisions),
        }
    }
}
