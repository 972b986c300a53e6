//! A game chosen at run time.

use crate::{Action, Agent, Chance, Game, Mask, Outcome, Sink, Spec, Turn, View};
use std::any::Any;
use std::sync::Arc;

/// Any game, behind a shared pointer. It is itself a [`Game`], at the cost of one virtual call for each method call.
#[derive(Clone)]
pub struct AnyGame(Arc<dyn ErasedGame>);

/// The state of an [`AnyGame`].
pub struct AnyState(Box<dyn ErasedState>);

/// Work that is generic over the game; see [`AnyGame::specialise`].
pub trait WithGame {
    /// The result of the work.
    type Output;

    /// Runs the work on `game`.
    fn with<G: Game + Clone>(self, game: &G) -> Self::Output;
}

impl AnyGame {
    /// Wraps a game.
    pub fn new(game: impl Game) -> Self {
        Self(Arc::new(game))
    }

    /// The game inside, if it is a `G`.
    #[must_use]
    pub(crate) fn downcast<G: Game>(&self) -> Option<&G> {
        (&*self.0 as &dyn Any).downcast_ref()
    }

    /// Whether `self` and `other` point to the same game, as clones do.
    #[must_use]
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// `game` as a `G`, if it is one or an [`AnyGame`] that holds one.
#[inline(always)]
pub(crate) fn concrete_game<G: Game>(game: &impl Game) -> Option<&G> {
    let game: &dyn Any = game;
    game.downcast_ref().or_else(|| game.downcast_ref::<AnyGame>()?.downcast())
}

/// `state` as an `S`, if it is one or an `AnyState` that holds one. Panics if an `AnyState` holds another type.
#[inline(always)]
pub(crate) fn concrete_state<S: Any>(state: &mut impl Any) -> Option<&mut S> {
    let state: &mut dyn Any = state;
    if state.is::<S>() { state.downcast_mut() } else { Some(state.downcast_mut::<AnyState>()?.get_mut()) }
}

impl std::fmt::Debug for AnyGame {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0.spec().name)
    }
}

trait ErasedState: Any + Send + Sync {
    fn duplicate(&self) -> AnyState;
    fn overwrite(&mut self, source: &AnyState);
}

impl<T: Any + Clone + Send + Sync> ErasedState for T {
    fn duplicate(&self) -> AnyState {
        AnyState(Box::new(self.clone()))
    }

    fn overwrite(&mut self, source: &AnyState) {
        self.clone_from(source.get());
    }
}

impl Clone for AnyState {
    fn clone(&self) -> Self {
        (*self.0).duplicate()
    }

    fn clone_from(&mut self, source: &Self) {
        (*self.0).overwrite(source);
    }
}

impl AnyState {
    #[inline]
    pub(crate) fn get<T: Any>(&self) -> &T {
        (&*self.0 as &dyn Any).downcast_ref().expect("a state belongs to the game that made it")
    }

    #[inline]
    pub(crate) fn get_mut<T: Any>(&mut self) -> &mut T {
        (&mut *self.0 as &mut dyn Any).downcast_mut().expect("a state belongs to the game that made it")
    }
}

/// A sized wrapper for a `Chance` or `Sink` that may be unsized, so that it can be passed as a trait object.
pub(crate) struct ByRef<'a, T: ?Sized>(pub &'a mut T);

impl<C: Chance + ?Sized> Chance for ByRef<'_, C> {
    fn roll(&mut self) -> crate::Roll {
        self.0.roll()
    }

    fn happens(&mut self, die: crate::Die, times: u32, out_of: u32) -> bool {
        self.0.happens(die, times, out_of)
    }

    fn pick(&mut self, die: crate::Die, count: u32) -> u32 {
        self.0.pick(die, count)
    }

    fn as_rng(&mut self) -> Option<&mut crate::Rng> {
        self.0.as_rng()
    }
}

impl<S: Sink + ?Sized> Sink for ByRef<'_, S> {
    fn record(&mut self, tick: u32, event: crate::Event) {
        self.0.record(tick, event);
    }

    fn ignores_all(&self) -> bool {
        self.0.ignores_all()
    }
}

/// Generates [`ErasedGame`], its implementation for every game, and `Game for AnyGame`. The argument lists the methods
/// that only read the state, which are all forwarded in the same way.
macro_rules! erase {
    ($(fn $method:ident($($argument:ident: $type:ty),*) -> $output:ty;)*) => {
        trait ErasedGame: Any + Send + Sync {
            fn spec(&self) -> &Spec;
            fn new_state(&self) -> AnyState;
            fn global_state_size(&self) -> usize;
            fn restore(&self, state: &mut AnyState, key: u128);
            fn reset(&self, state: &mut AnyState, chance: &mut dyn Chance) -> Turn;
            fn step(&self, state: &mut AnyState, actions: &[Action], chance: &mut dyn Chance, sink: &mut dyn Sink) -> Turn;
            $(fn $method<'a>(&'a self, state: &'a AnyState, $($argument: $type),*) -> $output;)*
        }

        impl<G: Game> ErasedGame for G {
            fn spec(&self) -> &Spec {
                Game::spec(self)
            }

            fn global_state_size(&self) -> usize {
                Game::global_state_size(self)
            }

            fn restore(&self, state: &mut AnyState, key: u128) {
                Game::restore(self, state.get_mut(), key);
            }
            fn new_state(&self) -> AnyState {
                AnyState(Box::new(Game::new_state(self)))
            }

            fn reset(&self, state: &mut AnyState, chance: &mut dyn Chance) -> Turn {
                Game::reset(self, state.get_mut(), chance)
            }

            fn step(&self, state: &mut AnyState, actions: &[Action], chance: &mut dyn Chance, sink: &mut dyn Sink) -> Turn {
                Game::step(self, state.get_mut(), actions, chance, sink)
            }

            $(fn $method<'a>(&'a self, state: &'a AnyState, $($argument: $type),*) -> $output {
                Game::$method(self, state.get(), $($argument),*)
            })*
        }

        impl Game for AnyGame {
            type State = AnyState;

            fn spec(&self) -> &Spec {
                (*self.0).spec()
            }

            fn global_state_size(&self) -> usize {
                (*self.0).global_state_size()
            }

            fn restore(&self, state: &mut AnyState, key: u128) {
                (*self.0).restore(state, key);
            }
            fn new_state(&self) -> AnyState {
                (*self.0).new_state()
            }

            fn reset<C: Chance + ?Sized>(&self, state: &mut AnyState, chance: &mut C) -> Turn {
                (*self.0).reset(state, &mut ByRef(chance))
            }

            fn step<C: Chance + ?Sized, S: Sink + ?Sized>(
                &self,
                state: &mut AnyState,
                actions: &[Action],
                chance: &mut C,
                sink: &mut S,
            ) -> Turn {
                (*self.0).step(state, actions, &mut ByRef(chance), &mut ByRef(sink))
            }

            $(#[inline]
            fn $method<'a>(&'a self, state: &'a AnyState, $($argument: $type),*) -> $output {
                (*self.0).$method(state, $($argument),*)
            })*
        }
    };
}

erase! {
    fn due() -> &'a [Agent];
    fn legal(agent: Agent) -> Mask;
    fn sense(agent: Agent, sense: usize) -> f32;
    fn senses(agent: Agent, senses: &[usize], values: &mut [f32]) -> ();
    fn rewards() -> &'a [f32];
    fn observe(agent: Agent, observation: &mut [f32]) -> ();
    fn outcome(faction: usize) -> Outcome;
    fn active(agent: Agent) -> bool;
    fn health(agent: Agent) -> f32;
    fn potential(faction: usize) -> f32;
    fn global_state(faction: usize, values: &mut [f32]) -> ();
    fn view_in_part(agent: Agent, visit: &mut dyn FnMut(usize, &dyn View)) -> ();
    fn draw() -> String;
    fn key() -> Option<u128>;
}
