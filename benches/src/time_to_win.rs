//! The time that a user waits for: seconds of training on one core until a mind wins 90% against `veteran`.

use crate::{run_peer, start};
use hexgym::env::Seed;
use hexgym::trainers::evaluate;
use std::error::Error;
use std::time::Instant;

pub const CASE: &str = "time-to-win";

const GAME: &str = "skirmish-3v3";
const WIN_SHARE: f64 = 0.9;
/// A test plays this many episodes with the likeliest actions. Its time does not count.
const TEST_EPISODES: u64 = 500;
/// Both sides are tested after each this many decisions.
const DECISIONS_TO_A_TEST: u64 = 65_536;
/// The budget over which our default schedules run.
const EPISODES: u64 = 40_000;

/// The seconds and the decisions that `ppo` takes with these settings, or `None` if its budget runs out first.
fn ours(settings: &str) -> Result<Option<(f64, u64)>, Box<dyn Error>> {
    let (task, mut trainer) =
        start(GAME, "veteran", &format!("kind = 'ppo'\nkeep = 'last'\n{settings}"), EPISODES)?;
    let (pool, mut seconds, mut decisions) =
        (rayon::ThreadPoolBuilder::new().num_threads(1).build()?, 0.0, 0);
    for test in 1.. {
        let started = Instant::now();
        while decisions < test * DECISIONS_TO_A_TEST {
            if trainer.next_round() == 0 {
                return Ok(None);
            }
            decisions += pool.install(|| trainer.round())?.decisions;
        }
        seconds += started.elapsed().as_secs_f64();
        let minds = task.lineup(&task.seatings[0], &*trainer.mind())?;
        let tally = evaluate(&task.game, &minds, 0, Seed::new(test), 0..TEST_EPISODES, &|_| true);
        if tally.is_some_and(|tally| tally.wins as f64 >= WIN_SHARE * TEST_EPISODES as f64) {
            break;
        }
    }
    Ok(Some((seconds, decisions)))
}

pub fn compare() -> Result<(), Box<dyn Error>> {
    println!(
        "\n| trainer | seconds to {:.0}% wins in {GAME} | decisions |\n| --- | --- | --- |",
        100.0 * WIN_SHARE
    );
    for (name, settings) in [("ppo", ""), ("ppo with no teacher", "teacher = 'none'")] {
        match ours(settings)? {
            Some((seconds, decisions)) => println!("| {name} | {seconds:.1} | {decisions} |"),
            None => println!("| {name} | not within {EPISODES} episodes | |"),
        }
    }
    let protocol = [WIN_SHARE.to_string(), TEST_EPISODES.to_string(), DECISIONS_TO_A_TEST.to_string()];
    let peer = run_peer(&["package_sb3", GAME, &protocol[0], &protocol[1], &protocol[2]])?;
    let stopped = if peer["win_share"].as_f64() < Some(WIN_SHARE) { "not within " } else { "" };
    println!("| sb3-contrib 2.9.2 MaskablePPO | {stopped}{} | {} |", peer["seconds"], peer["decisions"]);
    Ok(())
}
