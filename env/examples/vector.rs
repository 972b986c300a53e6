//! 256 duels at once, in ndarray batches: `cargo run --example vector`.
use hexgym_env::{Random, Seed, games, gym::VecEnv};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut env = VecEnv::new(games::load("duel:soldier,soldier")?, vec![None, Some(Random)], 256)?;
    let mut rng = Seed::new(0).rng();
    let (mut episodes, mut reward) = (0, 0.0);

    let mut batch = env.reset(7)?;
    for _ in 0..1000 {
        // A policy would read `batch.observations` and `batch.masks` here.
        let actions: Vec<_> = batch.legal.iter().map(|legal| legal.pick(&mut rng)).collect();
        batch = env.step(&actions)?;
        episodes += batch.terminated.iter().filter(|&&ended| ended).count();
        reward += batch.rewards.sum();
    }
    println!("{episodes} duels, total reward {reward}, observations {:?}", batch.observations.dim());
    Ok(())
}
