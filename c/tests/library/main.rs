//! The C library against Rust, and real programs that use it.
#![allow(unsafe_code)]

mod boards;
mod parity;
#[cfg(target_os = "linux")]
mod programs;

use hexgym_c::*;
use std::ffi::{CStr, CString};
use std::path::{Path, PathBuf};

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

#[track_caller]
fn check(status: Status) {
    let mut message = [0; 1000];
    unsafe { hexgym_last_error(message.as_mut_ptr(), message.len()) };
    assert_eq!(status, Status::Ok, "{:?}", unsafe { CStr::from_ptr(message.as_ptr()) });
}

/// What a call writes through its last pointer.
#[track_caller]
fn got<T: Default>(call: impl FnOnce(*mut T) -> Status) -> T {
    let mut value = T::default();
    check(call(&mut value));
    value
}

fn text(text: &str) -> CString {
    CString::new(text).unwrap()
}

/// A set of files that has each of `paths`, which start from `folder`.
fn files(folder: &Path, paths: impl IntoIterator<Item = String>) -> Handle {
    let files = got(|out| unsafe { hexgym_files_new(out) });
    for path in paths {
        let bytes = std::fs::read(folder.join(&path)).unwrap();
        check(unsafe { hexgym_files_add(files, text(&path).as_ptr(), bytes.as_ptr().cast(), bytes.len()) });
    }
    files
}

fn load_game(files: Handle, name: &str) -> Handle {
    got(|out| unsafe { hexgym_game_load(files, text(name).as_ptr(), out) })
}

fn due(episode: Handle) -> Vec<u32> {
    let mut agents = [0; 128];
    let count = got(|out| unsafe { hexgym_episode_due(episode, agents.as_mut_ptr(), agents.len(), out) });
    agents[..count].to_vec()
}

fn units(episode: Handle) -> Vec<Unit> {
    let mut units = [Unit::default(); 128];
    let count = got(|out| unsafe { hexgym_episode_units(episode, units.as_mut_ptr(), units.len(), out) });
    units[..count].to_vec()
}

fn senses(game: Handle, episode: Handle, agent: u32) -> (Vec<f32>, u64) {
    let mut senses = vec![0.0; got(|out| unsafe { hexgym_game_agent(game, agent, out) }).senses as usize];
    let legal =
        got(|out| unsafe { hexgym_episode_senses(episode, agent, senses.as_mut_ptr(), senses.len(), out) });
    (senses, legal)
}

fn ask(episode: Handle, agent: u32) -> Move {
    got(|out| unsafe { hexgym_episode_ask(episode, agent, out) })
}

fn progress(episode: Handle) -> Progress {
    got(|out| unsafe { hexgym_episode_progress(episode, out) })
}
