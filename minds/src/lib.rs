//! Minds (policies) and their file formats. This crate has no training code, so a game can ship with it.
//!
//! A [`Blueprint`] is a mind as it is named or stored: it refers to senses (observation features) and actions
//! by name. Binding it to a game gives an [`AnyMind`], which uses that game's indices.
//!
//! ```
//! use hexgym_env::{Game, Seed, games, gym};
//!
//! let game = games::load("duel:soldier,soldier")?;
//! let mut minds = hexgym_minds::lineup(&game, &["prefer:slash,rest", "random"])?;
//! let tally = gym::play(&game, &mut minds, 0, Seed::new(1), 0..1000);
//! assert!(tally.wins > tally.losses);
//! # Ok::<(), hexgym_env::input::InputError>(())
//! ```

mod any_mind;
mod blueprint;
mod built_in;
mod counted;
mod fallback;
mod fault;
mod file;
mod forms;
mod lookup;
#[cfg(feature = "trained-networks")]
mod master;
mod missing;
mod network;
#[doc(hidden)]
pub mod pathfinding;
mod prefer;
mod preferences;
#[cfg(feature = "programs")]
mod program;
mod registry;
pub mod table;
mod tier;
mod veteran;
mod written;

pub use hexgym_env as env;

pub use any_mind::AnyMind;
pub use blueprint::{Blueprint, MindFile, Parameter, bind_all};
#[doc(hidden)]
pub use counted::Counted;
pub use fallback::Fallback;
#[doc(hidden)]
pub use fault::Fault;
#[doc(hidden)]
pub use forms::ByBody;
#[doc(hidden)]
pub use network::{Activations, NEVER, Observing, Perceptron, matrix};
pub use network::{Network, Overriding};
#[cfg(feature = "programs")]
#[doc(hidden)]
pub use program::Program;
pub use registry::{Minds, Request, Side, lineup};
#[doc(hidden)]
pub use tier::{Mistake, Tier};
#[doc(hidden)]
pub use veteran::migration as veteran_migration;
#[doc(hidden)]
pub use written::composed;
#[doc(hidden)]
pub use written::gauge::Gauge;
#[doc(hidden)]
pub use written::hints::Hints;
#[doc(hidden)]
pub use written::petri::PetriNet;
pub use written::rulebase::DynamicScript;

#[cfg(doctest)]
#[doc = include_str!("../../docs/guides/shipping.md")]
struct ManualsExample;
