//! Every seat is ours: `cargo run --example multi_agent`.
use hexgym_env::{Seed, Status, games, gym::MultiEnv};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut env = MultiEnv::new(games::load("duel:soldier,duellist")?).with_rewards(0.99, 0.0);
    let mut rng = Seed::new(0).rng();

    let mut status = env.reset(Some(7));
    while status == Status::Running {
        let actions: Vec<_> = env.due().iter().map(|&agent| env.mask(agent).pick(&mut rng)).collect();
        status = env.step(&actions)?;
        for (agent, transition) in env.transitions() {
            let name = &env.spec().agents[*agent].name;
            println!("tick {:>3}, {name}: {transition:?}", env.clock());
        }
    }
    Ok(())
}
