//! Loading a game, and looking up its names.

use crate::errors::{Result, Status, guarded, within};
use crate::files::folder;
use crate::handles::{self, Handle, Object};
use crate::pointers::{Out, read_text, write_text};
use hexgym_env::games::Games;
use hexgym_env::input::{InputError, unknown};
use hexgym_env::{AnyGame, Game, Role, SenseKind, Spec};
use std::ffi::c_char;

impl Object for AnyGame {
    const KIND: &str = "a game";
}

#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct GameInfo {
    pub factions: u32,
    pub agents: u32,
    pub units: u32,
}

#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct AgentInfo {
    pub faction: u32,
    pub senses: u32,
    pub actions: u32,
}

pub(crate) fn game_of(handle: Handle) -> Result<AnyGame> {
    handles::with(handle, |game: &mut AnyGame| Ok(game.clone()))
}

fn role_of(spec: &Spec, agent: u32) -> Result<&Role> {
    Ok(spec.role_of(within("agent", agent, spec.agents.len())?))
}

/// What one of the header's lists has, and their names.
fn names(spec: &Spec, list: u32, agent: u32) -> Result<(&'static str, Vec<&String>)> {
    Ok(match within("list", list, 4)? {
        0 => ("faction", spec.factions.iter().collect()),
        1 => ("agent", spec.agents.iter().map(|seat| &seat.name).collect()),
        2 => ("sense", role_of(spec, agent)?.senses.iter().map(|sense| &sense.name).collect()),
        _ => ("action", role_of(spec, agent)?.actions.iter().collect()),
    })
}

fn find(what: &str, name: &str, names: &[&String]) -> Result<usize> {
    Ok(names.iter().position(|own| *own == name).ok_or_else(|| unknown(what, name, names))?)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hexgym_game_load(files: Handle, name: *const c_char, game: *mut Handle) -> Status {
    guarded(|| {
        let (name, out) = unsafe { (read_text("name", name)?, Out::new("game", game)?) };
        out.put(handles::add(Games::default().load(name, &folder(files)?)?)?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hexgym_game_describe(game: Handle, info: *mut GameInfo) -> Status {
    guarded(|| {
        let (game, out) = (game_of(game)?, unsafe { Out::new("info", info) }?);
        let Spec { factions, agents, .. } = game.spec();
        let units = agents.iter().filter(|seat| !seat.bodies().is_empty()).count();
        out.put(GameInfo {
            factions: factions.len() as u32,
            agents: agents.len() as u32,
            units: units as u32,
        })
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hexgym_game_agent(game: Handle, agent: u32, info: *mut AgentInfo) -> Status {
    guarded(|| {
        let (game, out) = (game_of(game)?, unsafe { Out::new("info", info) }?);
        let Role { senses, actions, .. } = role_of(game.spec(), agent)?;
        let faction = game.spec().agents[agent as usize].faction as u32;
        out.put(AgentInfo { faction, senses: senses.len() as u32, actions: actions.len() as u32 })
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hexgym_game_name(
    game: Handle,
    list: u32,
    agent: u32,
    index: u32,
    buffer: *mut c_char,
    capacity: usize,
) -> Status {
    guarded(|| {
        let game = game_of(game)?;
        let (what, names) = names(game.spec(), list, agent)?;
        unsafe { write_text(buffer, capacity, names[within(what, index, names.len())?]) }
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hexgym_game_find(
    game: Handle,
    list: u32,
    agent: u32,
    name: *const c_char,
    index: *mut u32,
) -> Status {
    guarded(|| {
        let (game, name, out) =
            unsafe { (game_of(game)?, read_text("name", name)?, Out::new("index", index)?) };
        let (what, names) = names(game.spec(), list, agent)?;
        out.put(find(what, name, &names)? as u32)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hexgym_game_category(
    game: Handle,
    agent: u32,
    sense: u32,
    name: *const c_char,
    value: *mut f32,
) -> Status {
    guarded(|| {
        let (game, name, out) =
            unsafe { (game_of(game)?, read_text("name", name)?, Out::new("value", value)?) };
        let senses = &role_of(game.spec(), agent)?.senses;
        let sense = &senses[within("sense", sense, senses.len())?];
        let SenseKind::Category(names) = &sense.kind else {
            return Err(InputError::new(format!("`{}` is a number, and not a category", sense.name)).into());
        };
        out.put(find("value", name, &names.iter().collect::<Vec<_>>())? as f32)
    })
}
