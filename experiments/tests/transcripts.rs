//! Each built-in game's golden transcript: its first ticks, and how the episode ends.
//! One changes only together with its game's version, or with a mend to `veteran`.

mod common;

use common::Sandbox;

#[test]
fn every_built_in_game_keeps_its_transcript() {
    let sandbox = Sandbox::new();
    for (usage, _) in hexgym::Registry::default().games.list() {
        let name = usage.replace("A,B", "soldier,duellist");
        let spec = sandbox.json(&format!("describe {name}"));
        let mind = if spec["agents"][0]["body"].is_null() { " random" } else { " veteran" };
        let (minds, ticks) = (
            mind.repeat(spec["factions"].as_array().unwrap().len()),
            if name.starts_with("duel") { 12 } else { 1 },
        );
        let transcript = sandbox.run(&format!("watch {name}{minds} --ticks {ticks}"));
        let results = sandbox.run(&format!("eval {name}{} --episodes 5", minds.replacen(mind, " random", 1)));
        insta::assert_snapshot!(
            usage.trim_end_matches(":A,B"),
            format!("version {}\n{transcript}\n{results}", spec["version"])
        );
    }
}

#[test]
fn watch_shows_the_episode_that_eval_played() {
    let sandbox = Sandbox::new();
    let watched = sandbox.run("watch skirmish-3v3 veteran brawler --seed 5 --json");
    let steps: Vec<serde_json::Value> =
        watched.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let played = sandbox.json("eval skirmish-3v3 veteran brawler --seed 5 --episodes 1");
    assert_eq!(steps.last().unwrap()["tick"].as_f64(), played["mean_ticks"].as_f64());
    assert!(steps[0]["choices"].as_array().unwrap().iter().all(|choice| choice["reason"] != ""));
}

#[test]
fn map_gives_each_cell_in_both_coordinates() {
    let sandbox = Sandbox::new();
    sandbox.write("m.toml", "map.rows = ['.#', '..', '~.']");
    let map = sandbox.json("map m.toml");
    assert_eq!(map["cells"][4], serde_json::json!({"x": 0, "y": 2, "q": -1, "r": 2, "terrain": "moat"}));
    assert!(sandbox.run("map hold-the-hill").contains("shrine"));
    assert_eq!(
        sandbox.json("map hold-the-hill+influence")["cells"],
        sandbox.json("map hold-the-hill")["cells"]
    );
}

fn hash(bytes: &[u8]) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(bytes))
}

/// A transcript shows what happens. This pins what learners are given: every observation, mask and reward.
#[test]
fn every_built_in_game_keeps_its_observations_and_masks() {
    use hexgym::env::{Seed, games, gym::MultiEnv};
    let mut signatures = String::new();
    for (usage, _) in hexgym::Registry::default().games.list() {
        let name = usage.replace("A,B", "soldier,duellist");
        let with_options = ["skirmish-3v3"].contains(&usage).then(|| format!("{name}+influence+compass"));
        for name in [name].into_iter().chain(with_options) {
            let mut env = MultiEnv::new(games::load(&name).unwrap()).with_rewards(0.99, 1.0);
            let (mut seen, mut rng) = (Vec::new(), Seed::new(0).rng());
            env.reset(Some(0));
            for _ in 0..400 {
                let mut actions = Vec::new();
                for &agent in env.due() {
                    let mut observation = vec![0.0; env.spec().role_of(agent).observation_size()];
                    env.observe(agent, &mut observation).unwrap();
                    let legal: Vec<usize> = env.mask(agent).iter().collect();
                    seen.extend(observation.iter().flat_map(|value| value.to_le_bytes()));
                    seen.extend(legal.iter().map(|&action| action as u8));
                    actions.push(legal[rng.below(legal.len())]);
                }
                env.step(&actions).unwrap();
                seen.extend(
                    env.transitions().iter().flat_map(|(_, transition)| transition.reward.to_le_bytes()),
                );
                if env.due().is_empty() {
                    env.reset(None);
                }
            }
            signatures += &format!("{} {name}\n", hash(&seen));
        }
    }
    insta::assert_snapshot!("observations", signatures);
}

#[test]
fn every_trainer_keeps_the_bytes_of_a_short_run() {
    let (sandbox, mut signatures) = (Sandbox::new(), String::new());
    for kind in hexgym::Registry::default().trainers.kinds().iter().map(|kind| kind.name()) {
        for (game, opponent, episodes) in
            [("duel:soldier,brute", "random", 3000), ("skirmish-3v3", "brawler", 300)]
        {
            if kind == "minimax-q" && !game.starts_with("duel") {
                continue;
            }
            let evaluation = format!("evaluation = {{ every = {}, episodes = 20 }}", episodes / 2);
            // With the best mind kept, a short run in a battle would save `veteran` whatever it had learned.
            let trainer = format!("trainer = {{ kind = '{kind}', keep = 'last' }}");
            sandbox.write(
                "e.toml",
                format!(
                    "game = '{game}'\nopponent = '{opponent}'\nepisodes = {episodes}\n{evaluation}\n{trainer}"
                ),
            );
            let out = format!("{kind}-{episodes}");
            sandbox.run(&format!("train e.toml --out {out}"));
            let results = sandbox.results(&out);
            let mind = results.iter().find(|(name, _)| name.contains("mind.")).unwrap().1;
            signatures += &format!("{} {} {kind} in {game}\n", hash(&results["curves.csv"]), hash(mind));
        }
    }
    insta::assert_snapshot!("training", signatures);
}
