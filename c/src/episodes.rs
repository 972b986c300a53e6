//! Episodes that the caller steps, sets up or leaves to run.

use crate::errors::{Failure, Result, Status, guarded, within};
use crate::games::game_of;
use crate::handles::{self, Handle, Object};
use crate::minds::cast;
use crate::pointers::{Out, read_list, read_text, write_list};
use hexgym_env::gym::Episode;
use hexgym_env::input::InputError;
use hexgym_env::scene::{Figure, Place, Scene, Stage, Standing, terrain_colour};
use hexgym_env::{Action, Agent, AnyGame, AnyState, Game, Mind, Outcome, Random, Seed};
use hexgym_minds::AnyMind;
use std::ffi::c_char;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Progress {
    pub status: u32,
    pub tick: u32,
    pub winner: i32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Unit {
    pub present: i32,
    pub x: i32,
    pub y: i32,
    pub hp: i32,
    pub fp: i32,
    pub doing: i32,
    pub target: i32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Move {
    pub action: u32,
    pub skill: u32,
    pub target: i32,
    pub x: i32,
    pub y: i32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Cell {
    pub symbol: u32,
    pub colour: u32,
}

struct Match {
    game: AnyGame,
    episode: Episode<AnyState>,
    minds: Vec<AnyMind>,
    /// For each agent, its action in the coming step, once that is chosen.
    chosen: Vec<Option<Action>>,
}

impl Object for Match {
    const KIND: &str = "an episode";
}

fn or_none(index: Option<usize>) -> i32 {
    index.map_or(-1, |index| index as i32)
}

fn coordinates(place: Option<Place>) -> [i32; 2] {
    place.map_or([-1; 2], |place| place.map(|coordinate| coordinate as i32))
}

impl Match {
    fn start(&mut self, seed: u64, number: u64) {
        self.minds.iter_mut().for_each(AnyMind::reset);
        self.chosen.fill(None);
        self.episode.start(&self.game, Seed::new(seed).child(number));
    }

    fn seat(&mut self, faction: usize, files: Handle, name: &str) -> Result {
        for (agent, mut mind) in
            self.game.spec().members(faction).zip(cast(files, name, &self.game, faction)?)
        {
            mind.reset();
            (self.minds[agent], self.chosen[agent]) = (mind, None);
        }
        Ok(())
    }

    fn due(&self) -> &[Agent] {
        if self.episode.running() { self.game.due(self.episode.state()) } else { &[] }
    }

    fn due_agent(&self, agent: u32) -> Result<Agent> {
        let agent = within("agent", agent, self.minds.len())?;
        let refuse = || {
            Failure(
                Status::NotDue,
                format!("{} has no choice to make now", self.game.spec().agents[agent].name),
            )
        };
        self.due().contains(&agent).then_some(agent).ok_or_else(refuse)
    }

    fn legal_action(&self, agent: Agent, action: u32) -> Result<Action> {
        let (spec, legal) = (self.game.spec(), self.game.legal(self.episode.state(), agent));
        let names = &spec.role_of(agent).actions;
        let action = within("action", action, names.len())?;
        let refuse = || {
            Failure(
                Status::BadArgument,
                format!("`{}` is not legal for {} now", names[action], spec.agents[agent].name),
            )
        };
        legal.contains(action).then_some(action).ok_or_else(refuse)
    }

    fn ask(&mut self, agent: Agent) -> Move {
        let mut rng = self.episode.rng().clone();
        let act = || self.minds[agent].act(&self.game.view(self.episode.state(), agent), &mut rng);
        let action = *self.chosen[agent].get_or_insert_with(act);
        *self.episode.rng() = rng;
        self.preview(agent, action)
    }

    fn preview(&self, agent: Agent, action: Action) -> Move {
        let (role, state) = (self.game.spec().role_of(agent), self.episode.state());
        let stage = Stage::of(&self.game, state);
        let aim = stage.and_then(|stage| stage.aim(state, agent, action));
        let skill = aim.and_then(|(skill, _)| role.action(&skill.name)).unwrap_or(action);
        let [x, y] = coordinates(stage.and_then(|stage| stage.heading(state, agent, action)));
        Move {
            action: action as u32,
            skill: skill as u32,
            target: or_none(aim.map(|(_, target)| target)),
            x,
            y,
        }
    }

    fn step(&mut self) {
        let Self { game, episode, minds, chosen } = self;
        episode.choose_all(game, |agent, position, rng| {
            chosen[agent].take().unwrap_or_else(|| minds[agent].act(&game.view(&position.state, agent), rng))
        });
        episode.step(game, &mut ());
    }

    fn standing(&self, agent: Agent, unit: &Unit) -> Result<Option<Standing>> {
        match [unit.x, unit.y, unit.hp, unit.fp].map(u32::try_from) {
            _ if unit.present == 0 || unit.hp == 0 => Ok(None),
            [Ok(x), Ok(y), Ok(hp), Ok(fp)] => Ok(Some(Standing { place: [x as usize, y as usize], hp, fp })),
            _ if Stage::all(&self.game).len() == 0 => Ok(None),
            _ => Err(InputError::new(format!("unit {agent} has a negative x, y, hp or fp")).into()),
        }
    }
}

fn with_match(episode: Handle, work: impl FnOnce(&mut Match) -> Result) -> Status {
    guarded(|| handles::with(episode, work))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hexgym_episode_new(game: Handle, episode: *mut Handle) -> Status {
    guarded(|| {
        let (game, out) = (game_of(game)?, unsafe { Out::new("episode", episode) }?);
        let (spec, episode) = (game.spec(), Episode::new(&game));
        let (minds, chosen) = (vec![AnyMind::new(Random); spec.agents.len()], vec![None; spec.agents.len()]);
        let mut own = Match { game: game.clone(), episode, minds, chosen };
        (0..spec.factions.len()).try_for_each(|faction| own.seat(faction, 0, &spec.roles[0].default_mind))?;
        own.start(0, 0);
        out.put(handles::add(own)?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hexgym_episode_set_mind(
    episode: Handle,
    faction: u32,
    files: Handle,
    name: *const c_char,
) -> Status {
    with_match(episode, |own| {
        own.seat(within("faction", faction, own.game.spec().factions.len())?, files, unsafe {
            read_text("name", name)
        }?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hexgym_episode_start(episode: Handle, seed: u64, number: u64) -> Status {
    with_match(episode, |own| {
        own.start(seed, number);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hexgym_episode_progress(episode: Handle, progress: *mut Progress) -> Status {
    with_match(episode, |Match { game, episode, .. }| {
        let has_won =
            |&faction: &usize| !episode.running() && game.outcome(episode.state(), faction) == Outcome::Win;
        let (position, winner) = (episode.position(), or_none((0..game.spec().factions.len()).find(has_won)));
        unsafe { Out::new("progress", progress) }?.put(Progress {
            status: position.status as u32,
            tick: position.clock as u32,
            winner,
        })
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hexgym_episode_due(
    episode: Handle,
    agents: *mut u32,
    capacity: usize,
    count: *mut usize,
) -> Status {
    with_match(episode, |own| {
        let (due, out): (Vec<u32>, _) =
            (own.due().iter().map(|&agent| agent as u32).collect(), unsafe { Out::new("count", count) }?);
        unsafe { write_list("agents", agents, capacity, &due) }?;
        out.put(due.len())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hexgym_episode_units(
    episode: Handle,
    units: *mut Unit,
    capacity: usize,
    count: *mut usize,
) -> Status {
    with_match(episode, |own| {
        let unit = |Figure { present, place, hp, fp, doing, target, .. }| {
            let ([x, y], [doing, target]) = (coordinates(place), [doing, target].map(or_none));
            Unit { present: i32::from(present), x, y, hp: hp as i32, fp: fp as i32, doing, target }
        };
        let all: Vec<Unit> =
            Scene::of(&own.game, own.episode.state()).figures.into_iter().map(unit).collect();
        let out = unsafe { Out::new("count", count) }?;
        unsafe { write_list("units", units, capacity, &all) }?;
        out.put(all.len())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hexgym_episode_senses(
    episode: Handle,
    agent: u32,
    senses: *mut f32,
    capacity: usize,
    legal: *mut u64,
) -> Status {
    with_match(episode, |own| {
        let (agent, state, out) =
            (own.due_agent(agent)?, own.episode.state(), unsafe { Out::new("legal", legal) }?);
        let all: Vec<usize> = (0..own.game.spec().role_of(agent).senses.len()).collect();
        let mut values = vec![0.0; all.len()];
        own.game.senses(state, agent, &all, &mut values);
        unsafe { write_list("senses", senses, capacity, &values) }?;
        out.put(own.game.legal(state, agent).bits())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hexgym_episode_set_board(
    episode: Handle,
    units: *const Unit,
    count: usize,
) -> Status {
    with_match(episode, |own| {
        let units = unsafe { read_list("units", units, count) }?;
        let standings = units
            .iter()
            .enumerate()
            .map(|(agent, unit)| own.standing(agent, unit))
            .collect::<Result<Vec<_>>>()?;
        own.episode.arrange(&own.game, &standings)?;
        own.chosen.fill(None);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hexgym_episode_ask(episode: Handle, agent: u32, chosen: *mut Move) -> Status {
    with_match(episode, |own| unsafe { Out::new("move", chosen) }?.put(own.ask(own.due_agent(agent)?)))
}

#[unsafe(no_mangle)]
pub extern "C" fn hexgym_episode_choose(episode: Handle, agent: u32, action: u32) -> Status {
    with_match(episode, |own| {
        let agent = own.due_agent(agent)?;
        own.chosen[agent] = Some(own.legal_action(agent, action)?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hexgym_episode_step(episode: Handle) -> Status {
    with_match(episode, |own| {
        own.episode
            .running()
            .then(|| own.step())
            .ok_or_else(|| Failure(Status::NotDue, "the episode is over".to_owned()))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hexgym_episode_run(episode: Handle) -> Status {
    with_match(episode, |own| {
        while own.episode.running() {
            own.step();
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hexgym_episode_preview(
    episode: Handle,
    agent: u32,
    action: u32,
    preview: *mut Move,
) -> Status {
    with_match(episode, |own| {
        let agent = own.due_agent(agent)?;
        unsafe { Out::new("move", preview) }?.put(own.preview(agent, own.legal_action(agent, action)?))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hexgym_episode_map(
    episode: Handle,
    cells: *mut Cell,
    capacity: usize,
    width: *mut u32,
    height: *mut u32,
) -> Status {
    with_match(episode, |own| {
        let (width, height) = unsafe { (Out::new("width", width)?, Out::new("height", height)?) };
        let map = Stage::of(&own.game, own.episode.state()).map(Stage::map);
        if let Some(map) = map.filter(|_| capacity > 0) {
            let cell = |index: usize| {
                let terrain = map.terrain(index % map.width(), index / map.width());
                let [red, green, blue] = terrain_colour(terrain);
                Cell { symbol: terrain.symbol.into(), colour: u32::from_be_bytes([0, red, green, blue]) }
            };
            let all: Vec<Cell> = (0..map.width() * map.height()).map(cell).collect();
            unsafe { write_list("cells", cells, capacity, &all) }?;
        }
        width.put(map.map_or(0, |map| map.width() as u32))?;
        height.put(map.map_or(0, |map| map.height() as u32))
    })
}
