//! What each command prints and writes.

mod common;

use common::Sandbox;

#[test]
fn train_writes_curves_on_one_grid_and_suggests_a_command_that_works() {
    let sandbox = Sandbox::new();
    sandbox.run("init project");
    let output = sandbox
        .command("train project/experiment.toml --seeds 2 --set episodes=5000 --json")
        .output()
        .unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "no progress bars away from a terminal");
    let summary: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(sandbox.shell(summary["next"].as_str().unwrap()).status.success());

    assert!(sandbox.read("out/curves.csv").starts_with("seed,episodes,decisions,wins,draws,losses,value,"));
    let column = |name| -> Vec<f64> {
        sandbox.column("out/curves.csv", name).iter().map(|cell| cell.parse().unwrap()).collect()
    };
    let grid: Vec<f64> = (0..=50).map(|point| f64::from(point * 100)).collect();
    assert_eq!(column("episodes"), [&grid[..], &grid[..]].concat());
    assert_eq!(column("seed"), [[0.0; 51], [1.0; 51]].concat());
    let [wins, draws, losses, value] = ["wins", "draws", "losses", "value"].map(column);
    assert!(
        (0..102).all(|row| value[row] == (wins[row] - losses[row]) / (wins[row] + draws[row] + losses[row]))
    );
    assert_eq!(summary["values"][1], value[101]);
    assert!(
        value[50] > value[0] + 0.3 && sandbox.read("out/curves.svg").contains("mean and range of 2 seeds")
    );
}

#[test]
fn eval_counts_for_the_first_mind_and_repeats_from_its_seed() {
    let sandbox = Sandbox::new();
    let eval =
        |more: &str| sandbox.json(&format!("eval duel:soldier,brute random random --episodes 20001 {more}"));
    let result = eval("--threads 1");
    let count = |key: &str| result[key].as_u64().unwrap();
    assert_eq!([count("episodes"), count("wins") + count("draws") + count("losses")], [20_001; 2]);
    assert!((result["value"].as_f64().unwrap() + 0.566).abs() < 0.025);
    assert_eq!(result, eval("--threads 5"));
    assert_ne!(result["wins"], eval("--seed 1")["wins"]);
    assert!(eval("--swap")["value"].as_f64().unwrap().abs() < 0.025, "each body is played half the time");
}

#[test]
fn an_action_that_only_the_other_body_has_gets_a_warning() {
    let output = Sandbox::new()
        .command("eval duel:soldier,brute random prefer:slash,rest --episodes 1")
        .output()
        .unwrap();
    assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains("can never slash"));
}

#[test]
fn everything_listed_can_be_used() {
    let sandbox = Sandbox::new();
    let list = sandbox.json("list");
    let names = |section: &str| -> Vec<String> {
        list[section]
            .as_array()
            .unwrap()
            .iter()
            .map(|entry| entry["name"].as_str().unwrap().to_owned())
            .collect()
    };
    for body in names("bodies") {
        assert_eq!(sandbox.json(&format!("describe duel:{body},soldier"))["agents"][0]["body"], body);
        assert_eq!(sandbox.json(&format!("describe {body}"))["agents"][1]["body"], body);
    }
    for name in names("games").into_iter().chain(names("trainers")) {
        let name = name.replace("A,B", "soldier,brute");
        assert!(sandbox.run(&format!("describe {name}")).starts_with(&name));
    }
    for name in names("experiments") {
        // One that fixes the size of a generation is refused with too few episodes for it.
        let smaller =
            if name == "evolve-fox" { " --set trainer.population=4 --set trainer.matches=1" } else { "" };
        let trained = sandbox.json(&format!(
            "train {name} --seeds 1 --set episodes=10 --set evaluation.episodes=4{smaller} --out {name}"
        ));
        assert_eq!(trained["episodes"], 10);
    }
    let measured = sandbox.run("bench --seconds 0 --threads 2 --json");
    assert_eq!(measured.lines().count(), names("bench_cases").len());
    for (line, case) in measured.lines().zip(names("bench_cases")) {
        let line: serde_json::Value = serde_json::from_str(line).unwrap();
        assert!(
            line["case"] == case && line["threads"] == 2 && line["decisions_per_second"].as_f64() > Some(0.0)
        );
    }
    assert!(sandbox.json("bench ecosystem --seconds 0")["decisions_per_second"].as_f64() > Some(0.0));
}

#[test]
fn check_tells_files_apart_and_init_overwrites_nothing() {
    let sandbox = Sandbox::new();
    sandbox.run("init .");
    sandbox.run("train experiment.toml --seeds 1 --set episodes=10");
    for (file, kind) in [
        ("experiment.toml", "experiment"),
        ("fighter.toml", "body"),
        ("out/experiment.toml", "experiment"),
        ("out/seed-0/mind.json", "mind"),
        ("out/seed-0/checkpoint.bin", "checkpoint"),
    ] {
        assert_eq!(sandbox.json(&format!("check {file}"))["kind"], kind);
    }
    sandbox.write("fighter.toml", "mine");
    sandbox.refused("init .", &["exists already"]);
    assert_eq!(sandbox.read("fighter.toml"), "mine");
}

#[test]
fn every_command_has_an_example_in_its_help() {
    let sandbox = Sandbox::new();
    let help = sandbox.run("--help");
    let commands = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .map_while(|line| line.split_whitespace().next());
    let commands: Vec<&str> = commands.filter(|command| *command != "help").collect();
    assert!(commands.len() >= 7);
    for command in commands {
        assert!(
            sandbox.run(&format!("{command} --help")).contains(&format!("\n  hexgym {command}")),
            "{command}"
        );
    }
}

#[test]
fn a_users_text_stays_text_in_the_chart_and_the_suggested_command() {
    let sandbox = Sandbox::new();
    sandbox.run("train first-duel --seeds 1 --set episodes=10 --out <b>&'x");
    let summary = sandbox.json("train first-duel --seeds 1 --set episodes=10 --set opponent=<b>&'x/seed-0");
    assert!(sandbox.read("out/curves.svg").contains("&lt;b&gt;&amp;"));
    assert!(sandbox.shell(summary["next"].as_str().unwrap()).status.success());
}

#[test]
fn a_run_names_both_opponents_and_takes_a_quoted_key() {
    let sandbox = Sandbox::new();
    let printed = sandbox.run("train first-duel --seeds 1 --set episodes=100 --set opponent=self --set trainer.state.\"foe.hp\"=[7]");
    assert!(printed.contains("against self, scored against random"), "{printed}");
    assert!(sandbox.read("out/seed-0/mind.json").contains(r#"{"sense":"foe.hp","edges":[7.0]}"#));
    assert_eq!(sandbox.json("check out")["kind"], "experiment");
    assert_eq!(sandbox.json("check out/seed-0")["kind"], "mind");
}

#[test]
fn a_count_of_episodes_is_written_as_in_a_file() {
    let sandbox = Sandbox::new();
    for count in ["1000", "1_000", "1e3"] {
        assert_eq!(sandbox.json(&format!("eval soccer random random --episodes {count}"))["episodes"], 1000);
    }
    for count in ["0", "1.5", "1,000", "1e13", "nan", "inf"] {
        sandbox.refused(&format!("eval soccer random random --episodes {count}"), &["a whole number from 1"]);
    }
}

#[test]
fn bash_completes_commands_and_their_options() {
    let sandbox = Sandbox::new();
    sandbox.write("completions", sandbox.run("completions bash"));
    let complete = |words: &str| {
        let script = format!(
            "source ./completions; COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _hexgym hexgym ${{COMP_WORDS[-1]}} ${{COMP_WORDS[-2]}}; echo ${{COMPREPLY[@]}}"
        );
        sandbox.write("complete", script);
        sandbox.script("bash ./complete")
    };
    assert_eq!(complete("hexgym tour"), "tournament\n");
    assert_eq!(complete("hexgym sweep --sh"), "--shard\n");
    assert!(sandbox.run("completions zsh").starts_with("#compdef hexgym"));
}

#[test]
fn describe_and_check_name_the_same_fault() {
    let sandbox = Sandbox::new();
    sandbox.run("init project");
    let body = sandbox.read("project/fighter.toml");
    assert!(sandbox.run("describe project/fighter.toml").starts_with("duel:"));
    let faulty = [
        (format!("armuor = 1\n{body}"), "armour"),
        ("name = 'thin'\nhp = 0\nfp = 5".to_owned(), "hp"),
        ("name = 'lost'\nmpa = ''\n[[faction]]".to_owned(), "map"),
        ("payoffs = [[1]]\nactoins = ['a']".to_owned(), "actions"),
    ];
    for (text, cause) in faulty {
        sandbox.write("faulty.toml", text);
        sandbox.refused("describe faulty.toml", &["faulty.toml", cause]);
        let [described, checked] = ["describe", "check"]
            .map(|verb| sandbox.command(&format!("{verb} faulty.toml")).output().unwrap().stderr);
        assert_eq!(String::from_utf8(described), String::from_utf8(checked));
    }
}

#[test]
fn a_game_may_come_from_a_pipe_and_no_file_hides_a_built_in_one() {
    let sandbox = Sandbox::new();
    sandbox.write("pennies.toml", "name = 'pennies'\nactions = ['a', 'b']\npayoffs = [[1, -1], [-1, 1]]");
    for line in ["describe GAME", "solve GAME", "eval GAME random random --episodes 10"] {
        let piped =
            sandbox.script(&format!("cat pennies.toml | hexgym {}", line.replace("GAME", "/dev/stdin")));
        let from_file = sandbox.run(&line.replace("GAME", "pennies.toml"));
        assert_eq!(piped.replace("/dev/stdin", "pennies.toml"), from_file);
    }
    sandbox.write("soccer", "name = 'squire'\nhp = 8\nfp = 3");
    assert!(sandbox.run("describe soccer").starts_with("soccer"));
}
