//! What a human player is shown and told. All of it comes from their own senses and a [`Sighting`].

mod coach;
mod sighting;
mod suspects;

pub(crate) use coach::Coach;
pub(crate) use sighting::Sighting;
