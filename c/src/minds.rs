//! Minds that the caller feeds with senses.

use crate::errors::{Failure, Result, Status, guarded, within};
use crate::files::folder;
use crate::games::game_of;
use crate::handles::{self, Handle, Object};
use crate::pointers::{Out, read_list, read_text};
use hexgym_env::{Agent, AnyGame, Game, Mask, Mind, Rng, Seed, View};
use hexgym_minds::{AnyMind, Minds};
use std::ffi::c_char;

struct FedMind {
    mind: AnyMind,
    rng: Rng,
    game: AnyGame,
    agent: Agent,
    /// The least and the greatest value of each sense. A mind may index its tables by a sense, so these are enforced.
    bounds: [Vec<f32>; 2],
}

impl Object for FedMind {
    const KIND: &str = "a mind";
}

struct Fed<'a>(&'a [f32], Mask);

impl View for Fed<'_> {
    fn legal(&self) -> Mask {
        self.1
    }

    fn sense(&self, sense: usize) -> f32 {
        self.0[sense]
    }
}

impl FedMind {
    fn check(&self, senses: &[f32], legal: u64) -> Result {
        let (role, [least, most]) = (self.game.spec().role_of(self.agent), &self.bounds);
        let fits = || {
            senses
                .iter()
                .zip(least)
                .zip(most)
                .map(|((value, least), most)| (least <= value) & (value <= most))
        };
        let cause = if senses.len() != least.len() {
            format!("this agent has {} senses, not {}", least.len(), senses.len())
        } else if legal == 0 || legal.ilog2() as usize >= role.actions.len() {
            format!("`legal` must have one or more of the {} actions, and no other bit", role.actions.len())
        // Counting has no branches, so it runs on vector instructions.
        } else if fits().map(u32::from).sum::<u32>() as usize == senses.len() {
            return Ok(());
        } else {
            let index = fits().position(|fits| !fits).unwrap_or(0);
            let (name, value) = (&role.senses[index].name, senses[index]);
            format!(
                "sense {index}, `{name}`, is {value}, and its range is {} to {}",
                least[index], most[index]
            )
        };
        Err(Failure(Status::BadArgument, cause))
    }
}

/// A mind for each agent of `faction`, in order.
pub(crate) fn cast(files: Handle, name: &str, game: &AnyGame, faction: usize) -> Result<Vec<AnyMind>> {
    let minds = Minds::default();
    let blueprint = minds.load(name, &folder(files)?, Some(game))?;
    Ok(minds.cast(&*blueprint, game, faction).map_err(|error| error.about(name))?)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hexgym_mind_load(
    files: Handle,
    name: *const c_char,
    game: Handle,
    agent: u32,
    mind: *mut Handle,
) -> Status {
    guarded(|| {
        let (game, name, out) =
            unsafe { (game_of(game)?, read_text("name", name)?, Out::new("mind", mind)?) };
        let spec = game.spec();
        let agent = within("agent", agent, spec.agents.len())?;
        let faction = spec.agents[agent].faction;
        let place = spec.members(faction).take_while(|&member| member != agent).count();
        let mut mind = cast(files, name, &game, faction)?.swap_remove(place);
        mind.reset();
        let (least, most) = spec.role_of(agent).senses.iter().map(|sense| sense.bounds()).unzip();
        out.put(handles::add(FedMind { mind, rng: Seed::new(0).rng(), game, agent, bounds: [least, most] })?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hexgym_mind_reset(mind: Handle, seed: u64) -> Status {
    guarded(|| {
        handles::with(mind, |FedMind { mind, rng, .. }| {
            mind.reset();
            *rng = Seed::new(seed).rng();
            Ok(())
        })
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hexgym_mind_act(
    mind: Handle,
    senses: *const f32,
    count: usize,
    legal: u64,
    action: *mut u32,
) -> Status {
    guarded(|| {
        let (senses, out) = unsafe { (read_list("senses", senses, count)?, Out::new("action", action)?) };
        handles::with(mind, |fed: &mut FedMind| {
            fed.check(senses, legal)?;
            out.put(fed.mind.act(&Fed(senses, Mask::from_bits(legal)), &mut fed.rng) as u32)
        })
    })
}
