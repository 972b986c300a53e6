//! PPO through the command line.
#![cfg(unix)]

mod common;

use common::Sandbox;
use hexgym::env::{
    Action, Agent, AnyGame, Chance, Game, Mask, Role, Sense, SenseKind, Sink, Spec, Status, Turn,
};
use std::path::PathBuf;

#[test]
fn its_built_in_minds_play_well_and_evolution_refines_them() {
    let sandbox = Sandbox::new();
    for (line, least) in [
        ("duel:soldier,soldier ppo-duel prefer:slash,rest --episodes 20000", 0.77),
        ("skirmish-3v3 ppo-3v3 veteran --episodes 300", 0.6),
        ("skirmish-10v10 ppo-10v10 veteran --episodes 200", 0.4),
    ] {
        assert!(sandbox.json(&format!("eval {line}"))["value"].as_f64().unwrap() > least, "{line}");
    }
    let settings = "--set episodes=6000 --set evaluation.every=6000 --set evaluation.episodes=2000 --set trainer={kind='cma-es',start='ppo-duel',step=0.05}";
    assert!(sandbox.json(&format!("train first-duel --seeds 1 {settings}"))["value"].as_f64().unwrap() > 0.7);
    assert!(sandbox.read("out/seed-0/mind.json").contains(r#""kind": "network""#));
}

#[test]
fn a_network_exports_as_safetensors_in_the_documented_layout() {
    let sandbox = Sandbox::new();
    let mind = r#"{"format": "hexgym-mind", "version": 1, "kind": "network", "game": "g", "game_version": 1, "role": "combatant",
        "inputs": [{"sense": "hp", "centre": 0, "scale": 0.5}, {"sense": "fp", "edges": [3]}], "actions": ["rest"], "draw": true,
        "layers": [{"weights": [[1, 2], [3, 4], [5, 0.1]], "biases": [7, 8]}, {"weights": [[9], [10]], "biases": [11]}]}"#;
    sandbox.write("mind.json", mind);
    let actions = "{ name = 'poke', kind = 'attack', ticks = 1, hit = 9 }, { name = 'rest', kind = 'rest', ticks = 1, restores = 1 }";
    sandbox.write("b.toml", format!("name = 'b'\nhp = 9\nfp = 9\naction = [{actions}]"));
    sandbox.refused("export mind.json --safetensors t", &["--game"]);
    let widths = &sandbox.json("export mind.json --safetensors t --game duel:b.toml,b.toml")["widths"];
    assert_eq!(*widths, serde_json::json!([3, 2, 2]));
    let bytes = std::fs::read(sandbox.path("t")).unwrap();
    let tensors = safetensors::SafeTensors::deserialize(&bytes).unwrap();
    for (name, shape, values) in [
        ("0.weight", &[2, 3][..], &[1.0, 3.0, 5.0, 2.0, 4.0, 0.1][..]),
        ("0.bias", &[2], &[7.0, 8.0]),
        ("2.weight", &[2, 2], &[0.0, 0.0, 9.0, 10.0]),
        ("2.bias", &[2], &[-1e9, 11.0]),
    ] {
        let tensor = tensors.tensor(name).unwrap();
        assert_eq!(tensor.shape(), shape);
        assert!(
            tensor
                .data()
                .as_chunks()
                .0
                .iter()
                .map(|bytes| f32::from_le_bytes(*bytes))
                .eq(values.iter().copied())
        );
    }
    let (_, header) = safetensors::SafeTensors::read_metadata(&bytes).unwrap();
    let about: serde_json::Value =
        serde_json::from_str(&header.metadata().as_ref().unwrap()["hexgym"]).unwrap();
    assert!(about["actions"][1] == "rest" && about["inputs"][1]["edges"][0] == 3.0 && about["draw"] == true);

    assert_eq!(
        sandbox.json("export ppo-3v3 --safetensors t")["widths"].as_array().unwrap().last().unwrap(),
        28
    );
    sandbox.refused("export ppo-duel --safetensors mind.json", &["not a file of tensors"]);
    sandbox.refused("export veteran --safetensors t", &["not one network"]);
    sandbox.refused("export ppo-duel ppo-3v3 --safetensors t", &["one mind"]);
    assert_eq!(sandbox.read("mind.json"), mind);
}

#[test]
fn it_repeats_on_any_threads_and_after_interruptions() {
    let sandbox = Sandbox::new();
    let battle = "--set episodes=60 --set opponent=['self','brawler'] --set trainer.critic=central";
    for (game, settings) in [("ppo-duel", "--set episodes=4000"), ("ppo-3v3", battle)] {
        let small =
            "--seeds 2 --set trainer.batch=700 --set trainer.hidden=[16] --set evaluation={episodes=8}";
        let train = |out: &str, threads: u32| {
            format!("train {game} {settings} {small} --out {game}-{out} --threads {threads}")
        };
        sandbox.run(&train("one", 1));
        sandbox.run(&train("many", 7));
        for (pause, name) in [(60, "INT"), (20, "KILL"), (120, "TERM")] {
            sandbox.interrupt(&train("stopped", 2), name, pause, || {
                sandbox.path(&format!("{game}-stopped/.lock")).exists()
            });
        }
        // On a slow machine none of those pauses fits a round.
        sandbox
            .interrupt(&train("stopped", 2), "KILL", 0, || sandbox.trained(&format!("{game}-stopped")) > 0);
        assert!(sandbox.run(&train("stopped", 3)).contains("were done already"));
        let [one, many, stopped] =
            ["one", "many", "stopped"].map(|out| sandbox.results(&format!("{game}-{out}")));
        assert!(one == many && one == stopped, "{game}");
    }
    let columns = "training_value,policy_loss,value_loss,entropy,kl,clipped,explained_variance,";
    assert!(sandbox.read("ppo-duel-one/curves.csv").contains(columns));
}

#[test]
fn it_learns_a_duel_and_in_self_play_an_equilibrium() {
    let sandbox = Sandbox::new();
    let duel = "train ppo-duel --seeds 1 --set episodes=12000 --set evaluation={every=12000,episodes=2000}";
    assert!(sandbox.json(duel)["value"].as_f64().unwrap() > 0.4);
    // The last game's equilibrium is not uniform, and differs between its seats.
    sandbox.write(
        "skewed.toml",
        "name = 'skewed'\nactions = ['a', 'b', 'c']\npayoffs = [[1, -1, 0.5], [-0.5, 0.5, 1], [-1, 0, -1]]",
    );
    for game in ["rock-paper-scissors", "matching-pennies", "skewed.toml"] {
        let scoring = "evaluation = { every = 100_000, episodes = 1, exploitability = true }";
        sandbox.write(
            "self.toml",
            format!("game = '{game}'\nopponent = 'self'\nseeds = 4\ntrainer.kind = 'ppo'\n{scoring}"),
        );
        sandbox.run(&format!("train self.toml --out of-{game}"));
        let column = sandbox.column(&format!("of-{game}/curves.csv"), "exploitability");
        assert!(column.chunks(2).all(|run| run[1].parse::<f64>().unwrap() < 0.02), "{game}: {column:?}");
    }
}

#[test]
fn mistakes_in_its_settings_are_named() {
    let sandbox = Sandbox::new();
    for (change, cause) in [
        ("trainer.hall=3", "only with `opponent = \"self\"`"),
        ("trainer.minibatch=1e6", "out of range"),
        ("trainer.hidden=[4096,4096,4096]", "the limit is 20000000"),
        ("trainer.batch=1e7", "the limit is 500000000"),
        ("trainer.batch=1", "at least 8"),
        ("trainer.critic=centrl", "did you mean `central`"),
        ("trainer.entropy={schedule='visits'}", "no visits"),
        ("role=faction", "one role"),
    ] {
        sandbox.refused(&format!("train ppo-10v10 --set {change}"), &[cause]);
    }
    if cfg!(not(feature = "gpu")) {
        sandbox.refused("train ppo-duel --set trainer.device=gpu", &["--features gpu"]);
    }
}

#[cfg(feature = "gpu")]
#[test]
fn a_software_adapter_is_taken_only_when_it_is_asked_for() {
    let drivers = std::fs::read_dir("/usr/share/vulkan/icd.d").unwrap().map(|entry| entry.unwrap().path());
    let software = drivers.into_iter().find(|path| path.to_string_lossy().contains("lvp_icd")).unwrap();
    let output = Sandbox::new()
        .command("train ppo-duel --seeds 1 --set episodes=10 --set trainer.device=gpu")
        .env("VK_DRIVER_FILES", software)
        .env_remove("CUBECL_WGPU_DEFAULT_DEVICE")
        .output();
    assert!(String::from_utf8_lossy(&output.unwrap().stderr).contains("only a software adapter"));
}

/// The sample was interrupted. Version 1 rounded its gradients differently, so only its past is compared.
#[test]
fn a_checkpoint_in_format_version_1_resumes() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("ppo-v1", "out");
    let columns = || ["decisions", "wins", "policy_loss"].map(|name| sandbox.column("out/curves.csv", name));
    let before = columns();
    assert!(sandbox.run("train out").contains("were done already"));
    assert!(columns().iter().zip(&before).all(|(after, before)| after.starts_with(before)));
}

/// One choice, which pays 1 until this file exists, and NaN from then on.
struct Spoiled(Spec, PathBuf);

impl Game for Spoiled {
    type State = Vec<f32>;

    fn spec(&self) -> &Spec {
        &self.0
    }

    fn new_state(&self) -> Vec<f32> {
        Vec::new()
    }

    fn reset<C: Chance + ?Sized>(&self, paid: &mut Vec<f32>, _: &mut C) -> Turn {
        paid.clear();
        Turn::new(0, Status::Running)
    }

    fn step<C: Chance + ?Sized, S: Sink + ?Sized>(
        &self,
        paid: &mut Vec<f32>,
        _: &[Action],
        _: &mut C,
        _: &mut S,
    ) -> Turn {
        paid.push(if self.1.exists() { f32::NAN } else { 1.0 });
        Turn::new(1, Status::Ended)
    }

    fn due<'a>(&'a self, paid: &'a Vec<f32>) -> &'a [Agent] {
        &[0][paid.len()..]
    }

    fn legal(&self, _: &Vec<f32>, _: Agent) -> Mask {
        Mask::first(2)
    }

    fn sense(&self, _: &Vec<f32>, _: Agent, _: usize) -> f32 {
        0.0
    }

    fn rewards<'a>(&'a self, paid: &'a Vec<f32>) -> &'a [f32] {
        paid
    }
}

#[test]
fn a_loss_that_stops_being_finite_ends_the_run_and_keeps_the_last_good_checkpoint() {
    let (sandbox, mut registry) = (Sandbox::new(), hexgym::Registry::default());
    let checkpoint = sandbox.path("out/seed-0/checkpoint.bin");
    registry.games.add("spoiled", "", move |_, _| {
        let role =
            Role::new("any", vec![Sense::new("none", SenseKind::Flag, "")], vec!["a".into(), "b".into()]);
        Ok(AnyGame::new(Spoiled(Spec::new("spoiled", 1, &["one"], role), checkpoint.clone())))
    });
    sandbox.write("e.toml", "game = 'spoiled'\nepisodes = 1e11\nevaluation.episodes = 1\ntrainer = { kind = 'ppo', hidden = [2] }");
    let [file, out] = ["e.toml", "out"].map(|name| sandbox.path(name).display().to_string());
    let train = || hexgym::command_line(&registry, ["hexgym", "train", &file, "--out", &out]);
    assert_eq!(train(), 1);
    let kept = sandbox.results("out");
    assert_ne!(sandbox.json("check out/seed-0/checkpoint.bin")["summary"], "after 0 episodes");
    assert!(train() == 1 && sandbox.results("out") == kept);
    sandbox.run("check out/seed-0/mind.json");
}
