//! Times a network's decisions through the C interface and in Rust, on the same senses. Run it with `--release`.
#![allow(unsafe_code)]

use hexgym_c::{Status, hexgym_game_load, hexgym_mind_act, hexgym_mind_load};
use hexgym_env::gym::Episode;
use hexgym_env::{Game, Mask, Mind, Seed, View, games};
use std::ffi::CString;
use std::hint::black_box;
use std::time::Instant;

struct Moment(Vec<f32>, Mask);

impl View for Moment {
    fn legal(&self) -> Mask {
        self.1
    }

    fn sense(&self, sense: usize) -> f32 {
        self.0[sense]
    }
}

fn nanoseconds(moments: &[Moment], mut decide: impl FnMut(&Moment)) -> f64 {
    let started = Instant::now();
    (0..100).for_each(|_| moments.iter().for_each(&mut decide));
    started.elapsed().as_secs_f64() * 1e7 / moments.len() as f64
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for (game_name, mind_name) in [("duel:soldier,soldier", "ppo-duel"), ("skirmish-3v3", "ppo-3v3")] {
        let game = games::load(game_name)?;
        let (mut minds, mut episode) =
            (hexgym_minds::lineup(&game, &[mind_name, "veteran"])?, Episode::new(&game));
        let (mut moments, senses) = (Vec::new(), game.spec().roles[0].senses.len());
        while moments.len() < 1000 {
            if !episode.running() {
                episode.start(&game, Seed::new(moments.len() as u64));
            }
            episode.choose_all(&game, |agent, position, rng| {
                let view = game.view(&position.state, agent);
                moments.extend(
                    (agent == 0)
                        .then(|| Moment((0..senses).map(|sense| view.sense(sense)).collect(), view.legal())),
                );
                minds[agent].act(&view, rng)
            });
            episode.step(&game, &mut ());
        }

        let (mut c_game, mut c_mind, mut action, mut rng) = (0, 0, 0u32, Seed::new(0).rng());
        unsafe {
            assert_eq!(hexgym_game_load(0, CString::new(game_name)?.as_ptr(), &mut c_game), Status::Ok);
            assert_eq!(
                hexgym_mind_load(0, CString::new(mind_name)?.as_ptr(), c_game, 0, &mut c_mind),
                Status::Ok
            );
        }
        // A pointer that the compiler cannot see through makes the call that a shared library's caller does.
        let act = black_box(hexgym_mind_act as unsafe extern "C" fn(_, _, _, _, _) -> _);
        let mut rounds = [(); 9].map(|()| {
            let rust = nanoseconds(&moments, |moment| _ = black_box(minds[0].act(moment, &mut rng)));
            let c = nanoseconds(&moments, |Moment(values, legal)| {
                assert_eq!(
                    unsafe { act(c_mind, values.as_ptr(), senses, legal.bits(), &raw mut action) },
                    Status::Ok
                );
            });
            (c / rust, rust, c)
        });
        rounds.sort_by(|one, other| one.0.total_cmp(&other.0));
        let (ratio, rust, c) = rounds[4];
        println!(
            "{mind_name}: {rust:.0} ns in Rust, {c:.0} ns through C, a ratio of {ratio:.2} ({:.2} to {:.2})",
            rounds[0].0, rounds[8].0
        );
    }
    Ok(())
}
