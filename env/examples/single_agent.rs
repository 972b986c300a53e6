//! One learner against a fixed mind: `cargo run --example single_agent`.
use hexgym_env::{Random, Seed, games, gym::Env};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // `None` is our seat; the other is played by a mind.
    let mut env = Env::new(games::load("duel:soldier,brute")?, vec![None, Some(Random)])?;
    let mut observation = vec![0.0; env.role().observation_size()];
    let mut rng = Seed::new(0).rng();

    let mut step = env.reset(Some(7));
    while !step.done() {
        env.observe(&mut observation)?;
        let action = env.mask().pick(&mut rng);
        step = env.step(action)?;
        println!("{:>6}: {} ticks, reward {}", env.role().actions[action], step.ticks, step.reward);
    }
    println!("terminated: {}, truncated: {}", step.terminated, step.truncated);
    Ok(())
}
