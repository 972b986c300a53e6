//! Single episodes: recording and replaying them, the viewer, and the coach.

pub(crate) mod play;
pub(crate) mod replay;
pub(crate) mod viewer;

pub(crate) use play::{Coach, Sighting};
pub(crate) use replay::{End, GameFiles, Keeper, Recorder, Replay, Seating, Step, Told, narrate};
