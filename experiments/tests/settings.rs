//! No trainer ignores a setting, and the manual names every one.

mod common;

use common::Sandbox;
use std::collections::{BTreeMap, BTreeSet};

const PAGES: &[&str] = &[
    include_str!("../../docs/reference/ppo.md"),
    include_str!("../../docs/guides/trainers.md"),
    include_str!("../../docs/reference/evolution.md"),
    include_str!("../../docs/reference/dynamic-scripting.md"),
    include_str!("../../docs/reference/petri.md"),
    include_str!("../../docs/guides/own-battle.md"),
    include_str!("../../docs/guides/casts.md"),
];

const SCRIPT: &str = "kind = 'script'
rule = [
    { when = 'foe.hp < 9.5', do = 'jab' },
    { when = 'fp > 3.5 and hp > 8.5', do = 'smash' },
    { when = 'fp < 1.5', do = 'rest' },
    { do = 'slash' },
]";
const RULEBASE: &str = "kind = 'rulebase'\nsize = 2\nrule = [{ do = 'jab' }, { do = 'smash' }, { do = 'bash' }, { do = 'rest' }]";

/// A value that is not the setting's default, and the other changes that it needs to have any say.
fn case(key: &str) -> (&'static str, &'static str) {
    match key {
        "alpha" | "epsilon" | "delta" | "discount" | "initial" => ("0.9", ""),
        "mutation" => ("0.9", ""),
        "temperature" => ("0.05", ""),
        "most_redrawn" => ("1", ""),
        "lambda" => ("0.7", ""),
        "shaping" => ("0", ""),
        "stall" => ("5", "opponent=prefer:rest"),
        "keep" => ("last", ""),
        "otherwise" | "teacher" => ("script.toml", ""),
        "fitness" => ("survival", ""),
        "step" => ("0.9", "trainer.start=script.toml trainer.genome=numbers"),
        "crossover" | "weight" | "try_until" | "break_even" | "busiest" => ("0.1", ""),
        "draw_until" => ("0.4", ""),
        "lockstep" => ("7", "trainer.lessons=15"),
        "ratio" | "matches" | "tournament" => ("7", ""),
        "population" => ("6", ""),
        "lessons" => ("15", ""),
        "islands" | "elites" => ("3", ""),
        "state" => ("{hp=3}", "trainer.genome=table"),
        "policy" => ("{jab=9,slash=1,smash=1,bash=1,parry=1,brace=1,rest=1}", ""),
        "sigmas" => ("[0.2,0.3]", ""),
        "recombination" => ("crossover", ""),
        "rulebase" => ("rulebase.toml", ""),
        "net" => ("net.toml", ""),
        "rewriting" => ("random", ""),
        "max_reward" | "max_penalty" | "min_weight" => ("30", ""),
        "max_weight" => ("120", ""),
        "scaling" => ("weight-clipping", "opponent=random"),
        "opponents" => ("when-beaten", "opponent=['random','prefer:slash,rest']"),
        "draw" => ("true", ""),
        "genome" => ("table", ""),
        "start" => ("script.toml", ""),
        "by_body" => ("false", "game=duel:soldier,brute opponent=self"),
        "hall" => ("1", "opponent=self"),
        "senses" => ("['hp','fp']", ""),
        "hidden" => ("[4]", ""),
        "parsimony" => ("0.2", "trainer.genome=rules"),
        "max_size" => ("4", "trainer.genome=rules"),
        "critic" => ("central", ""),
        "batch" | "minibatch" => ("300", ""),
        "epochs" => ("1", ""),
        "learning_rate" | "entropy" | "clip" | "max_gradient" => ("0.01", ""),
        "margin" => ("3", ""),
        "hall_share" => ("1", "opponent=self trainer.hall=5"),
        "one_hot" => ("8", ""),
        "magnet" | "barrier" | "tremble" => ("0.3", ""),
        "averaging" => ("0.5", "trainer.magnet=1"),
        "credit" => ("drawn", ""),
        "tie" => ("5", "game=rock-paper-scissors opponent=prefer:rock"),
        "styles" => ("['stamina']", ""),
        "rescored" => ("0", ""),
        "strategy" => ("rand", ""),
        "diagonal" => ("true", "trainer.senses=['hp','fp']"),
        _ => panic!("`{key}` needs a case here"),
    }
}

#[test]
fn every_setting_of_every_trainer_changes_its_result() {
    let sandbox = Sandbox::new();
    sandbox.write("script.toml", SCRIPT);
    sandbox.write("rulebase.toml", RULEBASE);
    sandbox.write("net.toml", include_str!("../../minds/tests/data/petri-v1.toml"));
    let (mut curves, mut ignored) = (BTreeMap::new(), Vec::new());
    let trainers = hexgym::Registry::default().trainers;
    for kind in trainers.kinds() {
        let takes = |key: &str| kind.settings().iter().any(|(known, _)| *known == key);
        // The curve shows how the mind plays, where its file might only repeat the setting.
        let mut curve = |changes: &[&str]| {
            let applies = |change: &&&str| {
                change.strip_prefix("trainer.").is_none_or(|rest| takes(rest.split('=').next().unwrap()))
            };
            let changes: String =
                changes.iter().filter(applies).map(|change| format!(" --set {change}")).collect();
            let train = format!(
                "train first-duel --seeds 1 --set episodes=4000 --set evaluation.every=2000 --set evaluation.episodes=200 --set trainer.kind={}{changes}",
                kind.name()
            );
            let out = format!("out-{}", curves.len());
            let run = |train: &String| {
                sandbox.run(&format!("{train} --out {out}"));
                ["decisions", "wins", "training_value"]
                    .map(|column| sandbox.column(&format!("{out}/curves.csv"), column))
            };
            curves.entry(train).or_insert_with_key(run).clone()
        };
        // A device must not change the result, which the trainer's own tests check.
        for (key, _) in kind.settings().iter().filter(|(key, _)| *key != "device") {
            let (value, needs) = match (kind.name(), *key) {
                ("petri", "start") => case("net"),
                ("map-elites", "by_body") => (
                    "false",
                    "game=skirmish-10v10 opponent=random episodes=60 evaluation.episodes=2 trainer.otherwise=none",
                ),
                _ => case(key),
            };
            let (needs, change): (Vec<&str>, _) =
                (needs.split_whitespace().collect(), format!("trainer.{key}={value}"));
            if curve(&needs) == curve(&[&needs[..], &[&change]].concat()) {
                ignored.push(format!("{} {key}", kind.name()));
            }
        }
    }
    assert!(ignored.is_empty() && curves.len() > 10, "{ignored:?}");
}

#[test]
fn the_manual_and_the_trainers_have_the_same_settings() {
    let trainers = hexgym::Registry::default().trainers;
    let taken: BTreeSet<&str> =
        trainers.kinds().iter().flat_map(|kind| kind.settings()).map(|(key, _)| *key).collect();
    // These have sections of their own.
    let mut documented = BTreeSet::from(["genome", "start", "rulebase"]);
    assert!(documented.iter().all(|key| PAGES.iter().any(|page| page.contains(&format!("{key} = ")))));
    for table in PAGES.iter().flat_map(|page| page.split("\n\n")) {
        let mut rows = table.lines().map(|line| line.split('|').map(str::trim).collect::<Vec<_>>());
        if let Some(column) = rows.next().and_then(|header| header.iter().position(|name| *name == "key")) {
            documented.extend(rows.flat_map(|row| row[column].split('`').skip(1).step_by(2)));
        }
    }
    assert_eq!(documented, taken);
}

#[test]
fn describe_gives_every_setting_its_values_and_default() {
    let sandbox = Sandbox::new();
    for kind in hexgym::Registry::default().trainers.kinds() {
        let described = sandbox.json(&format!("describe {}", kind.name()));
        for setting in described["settings"].as_array().unwrap() {
            let has = |key: &str| setting[key].as_str().is_some_and(|words| !words.is_empty());
            assert!(has("about") && has("values") && has("default"), "{}: {setting}", kind.name());
        }
    }
    let text = sandbox.run("describe wolf-phc");
    assert!(text.contains("values: a number from 1 to 1000") && text.contains("default: 4.0"), "{text}");
}
