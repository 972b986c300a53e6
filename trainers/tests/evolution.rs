//! The optimisers on real games, and what they save.

mod common;

use common::{against, duel, finish, reread, score, start, table};
use hexgym_env::{Game, games};
use hexgym_trainers::{Player, Task, Trainers};

const MINDS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../minds/tests/data");

fn whole_faction(game: &str, opponent: &str, episodes: u64) -> Task {
    let mut task = against(&games::load(game).unwrap(), opponent, episodes);
    task.game.spec().members(0).for_each(|agent| task.seatings[0][agent] = Player::Learner);
    task
}

/// One run of an optimiser ends anywhere from 0.56 to 0.78, so this judges the mean of several.
#[test]
#[ignore = "slow: .ci/full studies"]
fn defaults_get_past_the_easy_0_56_where_the_optimum_is_0_829() {
    let task = against(&duel("soldier", "soldier"), "prefer:slash,rest", 1_000_000);
    for (kind, mark) in [
        ("werewolf", 0.75),
        ("weresarsa", 0.75),
        ("genetic", 0.65),
        // Most of its runs end near 0.6.
        ("differential-evolution", 0.58),
        ("cma-es", 0.65),
    ] {
        let recipe = Trainers::default().read(&table(&format!("kind = '{kind}'")), None, &task).unwrap();
        let value =
            |run| score(&task, &*finish(recipe.start(hexgym_env::Seed::new(run))).mind(), 40_000).value();
        let values: Vec<f64> = (0..6).map(value).collect();
        assert!(values.iter().sum::<f64>() / 6.0 >= mark, "{kind}: {values:?}");
    }
}

/// Every candidate is bound, and every champion is read from its file, so a run fails on any that is not valid.
#[test]
fn offspring_are_valid_the_budget_holds_and_a_saved_mind_plays_as_it_did() {
    let in_duel = against(&duel("soldier", "duellist"), "random", 3000);
    let faction = whole_faction("skirmish-10v10", "brawler", 150);
    let (party, soccer) =
        (whole_faction("party-4v4", "party:novice", 400), whole_faction("soccer", "random", 1000));
    let mut cases = vec![
        (&in_duel, format!("kind = 'genetic'\nstart = '{MINDS}/script-v1.toml'")),
        (&in_duel, format!("kind = 'genetic'\nstart = '{MINDS}/tree-v1.toml'")),
        (&in_duel, format!("kind = 'cma-es'\nstart = '{MINDS}/tree-v1.toml'\nstep = 100")),
        (&in_duel, "kind = 'cma-es'\nhidden = [5, 3]\nislands = 3".to_owned()),
        (&faction, "kind = 'genetic'\nstart = 'veteran'\nby_body = true".to_owned()),
        (&faction, "kind = 'differential-evolution'\nstart = 'archer'".to_owned()),
        (&party, "kind = 'genetic'\nstart = 'party:cursing'".to_owned()),
        (
            &party,
            "kind = 'dynamic-scripting'\nrulebase = 'party:rulebases'\nscaling = 'top-culling'".to_owned(),
        ),
        (&party, "kind = 'dynamic-scripting'".to_owned()),
    ];
    for task in [&in_duel, &faction, &party, &soccer] {
        cases.extend(
            ["rules", "tree", "network", "table"]
                .map(|genome| (task, format!("kind = 'genetic'\ngenome = '{genome}'"))),
        );
    }
    for (task, genome) in [
        (&in_duel, "tree"),
        (&in_duel, "table"),
        (&in_duel, "network"),
        (&faction, "rules"),
        (&soccer, "rules"),
    ] {
        cases.push((task, format!("kind = 'map-elites'\ngenome = '{genome}'")));
    }
    for kind in ["werewolf", "weresarsa"] {
        cases.extend(
            ["crossover", "differential", "distribution"]
                .map(|way| (&in_duel, format!("kind = '{kind}'\nrecombination = '{way}'"))),
        );
    }
    hexgym_trainers::parallel::map(cases, |(task, settings)| {
        let recipe = Trainers::default().read(&table(&settings), None, task).unwrap();
        let start = || recipe.start(hexgym_env::Seed::new(11));
        let (mut trainer, mut played) = (start(), 0);
        while let promised @ 1.. = trainer.next_round() {
            assert_eq!(trainer.round().unwrap().episodes, promised, "{settings}");
            played += promised;
            // Loading what it saved must change nothing.
            let saved = trainer.save();
            trainer = start();
            trainer.load(&saved).unwrap();
        }
        assert!(played <= task.episodes && 10 * played >= 9 * task.episodes, "{settings}: {played}");
        let mind = trainer.mind();
        assert_eq!(mind.file(), finish(start()).mind().file(), "{settings}");
        assert_eq!(score(task, &*mind, 30), score(task, &*reread(&*mind), 30), "{settings}");
    });
}

#[test]
fn a_search_starts_from_the_very_mind_that_it_was_given() {
    let task = against(&duel("soldier", "soldier"), "random", 1000);
    let folder = tempfile::tempdir().unwrap();
    let script = "kind = 'script'\ndo = 'rest'\nrule = [
        { when = 'hp < 9 and not foe.stunned and hp > 3', do = 'guard' },
        { when = 'fp > 4 and hp == 20 or not (foe.hp > 5 and fp != 2)', do = ['bash', 'jab'] },
        { when = 'foe.action == \"(free)\" and fp + 1 >= 3.5 and can(smash)', do = 'smash' },
        { when = 'hp < 3 and hp > 5', do = 'jab' },
        { when = 'foe.action != rest and foe.fp <= 0', do = 'slash' }]";
    std::fs::write(folder.path().join("script.toml"), script).unwrap();
    let paths = [folder.path().join("script.toml").display().to_string(), format!("{MINDS}/tree-v1.toml")];
    for name in paths.iter().map(String::as_str).chain(["prefer:smash,rest"]) {
        let given = task.minds.load(name, &Default::default(), None).unwrap();
        let first = start(&format!("kind = 'genetic'\nstart = '{name}'"), &task).mind();
        assert_eq!(score(&task, &*first, 2000), score(&task, &*given, 2000), "{name}");
    }
}

#[test]
fn evolution_finds_the_best_threshold_of_a_script_and_keeps_its_comments() {
    let task = against(&duel("soldier", "soldier"), "prefer:slash,rest", 200_000);
    let folder = tempfile::tempdir().unwrap();
    let script = |fp: u32| {
        format!(
            "kind = 'script' # mine\nrule = [{{ when = \"fp < {fp}\", do = 'rest' }}, {{ do = 'smash' }}, {{ do = 'jab' }}]\n"
        )
    };
    let path = folder.path().join("script.toml");
    let value = |fp: &u32| {
        std::fs::write(&path, script(*fp)).unwrap();
        score(&task, &*task.minds.load(path.to_str().unwrap(), &Default::default(), None).unwrap(), 20_000)
            .value()
    };
    let values: Vec<f64> = [0, 1, 2, 3, 4, 5, 6, 7].iter().map(value).collect();
    let best = values.iter().copied().fold(f64::MIN, f64::max);
    assert!(values[7] < best - 0.3, "the file that is left must be a poor start: {values:?}");
    for kind in ["genetic", "differential-evolution", "cma-es"] {
        let mind =
            finish(start(&format!("kind = '{kind}'\ngenome = 'numbers'\nstart = {path:?}"), &task)).mind();
        let found = (0..8).find(|&fp| mind.file().unwrap().text() == script(fp)).unwrap();
        assert!(values[found as usize] > best - 0.03, "{kind} found {found}: {values:?}");
    }
}

#[test]
fn coevolution_against_the_hall_of_fame_learns_to_beat_minds_that_it_never_met() {
    let game = duel("soldier", "soldier");
    let task = Task::new(game.clone(), 0, vec![vec![Player::Learner; 2]], 150_000);
    let mind = finish(start("kind = 'cma-es'", &task)).mind();
    assert!(score(&against(&game, "random", 1), &*mind, 5000).value() > 0.6);
}

#[test]
fn dynamic_scripting_learns_in_tens_of_encounters_and_scaling_holds_it_back() {
    let task = whole_faction("party-4v4", "party:cursing", 100);
    // The mean result of encounters 51 to 100, over twenty runs.
    let value = |more: &str| {
        let settings = table(&format!("kind = 'dynamic-scripting'\nrulebase = 'party:rulebases'\n{more}"));
        let recipe = Trainers::default().read(&settings, None, &task).unwrap();
        let run = |run| {
            let mut trainer = recipe.start(hexgym_env::Seed::new(run));
            (0..100).map(|_| trainer.round().unwrap().reward).collect::<Vec<_>>()[50..].iter().sum::<f64>()
        };
        (0..20).map(run).sum::<f64>() / 1000.0
    };
    let (unlearned, learned, culled) =
        (value("max_reward = 0\nmax_penalty = 0"), value(""), value("scaling = 'top-culling'"));
    assert!(unlearned < 0.0 && learned > 0.3 && culled.abs() < 0.2, "{unlearned} {learned} {culled}");
}

#[test]
fn settings_that_cannot_work_are_refused_with_their_cause() {
    let (in_duel, faction) = (
        against(&duel("soldier", "soldier"), "random", 10_000),
        whole_faction("skirmish-10v10", "random", 1000),
    );
    for (task, settings, cause) in [
        (&in_duel, "kind = 'cma-es'\ngenome = 'rules'", "only `genetic`"),
        (&in_duel, "kind = 'genetic'\ngenome = 'numbers'", "`start`"),
        (
            &in_duel,
            "kind = 'genetic'\ngenome = 'rules'\nhidden = [4]",
            "does not apply to the genome `rules`",
        ),
        (&in_duel, "kind = 'genetic'\nhall = 5", "coevolution"),
        (&in_duel, "kind = 'genetic'\nmatches = 5000", "half of the budget"),
        (&in_duel, "kind = 'genetic'\nsenses = ['hpp']", "did you mean `hp`"),
        (&in_duel, "kind = 'genetic'\ngenome = 'tree'\nstart = 'brawler'", "only from trees"),
        (&in_duel, "kind = 'genetic'\nstart = 'archer'", "unknown"),
        (&in_duel, "kind = 'cma-es'\nstart = 'veteran'\ngenome = 'numbers'", "no numbers"),
        (&in_duel, "kind = 'cma-es'\nhidden = [4000, 4000, 4000]", "limit"),
        (&in_duel, "kind = 'cma-es'\nhidden = [100]\ndiagonal = false", "limit"),
        (&in_duel, "kind = 'werewolf'\nlessons = 9000", "budget"),
        (&in_duel, "kind = 'dynamic-scripting'\nrulebase = 'brawler'", "not a rulebase"),
        (&in_duel, "kind = 'dynamic-scripting'\nmax_weight = 50", "weight of 100"),
        (&faction, "kind = 'dynamic-scripting'", "only combatants"),
        (&faction, "kind = 'sarsa'", "one role"),
    ] {
        let error = Trainers::default().read(&table(settings), None, task).err().expect(settings).to_string();
        assert!(error.contains(cause), "{settings}: {error}");
    }
}

#[test]
fn self_play_trains_a_body_that_only_the_other_side_has() {
    let game = duel("soldier", "brute");
    let mind = finish(start(
        "kind = 'genetic'\ngenome = 'rules'",
        &Task::new(game.clone(), 0, vec![vec![Player::Learner; 2]], 30_000),
    ))
    .mind();
    // A random brute gets 0.57 against a random soldier.
    let minds = [hexgym_minds::AnyMind::new(hexgym_env::Random), mind.bind(game.spec(), 1).unwrap()];
    let as_brute =
        hexgym_trainers::evaluate(&game, &minds, 1, hexgym_env::Seed::new(1), 0..5000, &|_| true).unwrap();
    assert!(as_brute.value() > 0.7, "{as_brute:?}");
}

#[test]
fn every_bred_policy_is_a_distribution() {
    let task = against(&duel("soldier", "soldier"), "prefer:slash,rest", 20_000);
    for way in ["crossover", "differential", "distribution"] {
        for row in common::rows(
            &*finish(start(&format!("kind = 'werewolf'\nrecombination = '{way}'"), &task)).mind(),
        ) {
            assert!(
                row.iter().all(|&chance| chance >= 0.0) && (row.iter().sum::<f64>() - 1.0).abs() < 1e-3,
                "{way}: {row:?}"
            );
        }
    }
}

#[test]
fn every_trainer_takes_a_side_with_a_body_that_never_acts() {
    let scenario =
        "clock = 40\nmap.rows = ['.....', '.....']\nbody = { name = 'crate', hp = 9999, fp = 1 }\nfaction = [
        { name = 'red', members = [{ body = 'crate', at = [0, 0] }, { body = 'healer', at = [2, 0] }] },
        { name = 'blue', members = { body = 'brute', at = [3, 0] } }]";
    let task = against(&games::read(&table(scenario)).unwrap(), "brawler", 400);
    for kind in Trainers::default().kinds().iter().filter(|kind| kind.name() != "minimax-q") {
        let (is_tabular, kind) = (kind.settings().iter().any(|(key, _)| *key == "alpha"), kind.name());
        let mind = finish(start(&format!("kind = '{kind}'\nkeep = 'last'"), &task)).mind();
        assert_eq!(score(&task, &*mind, 10), score(&task, &*reread(&*mind), 10), "{kind}");
        // The crate has no legal action, so a table that bootstrapped from it would hold values near -1e30.
        if is_tabular {
            let cells = common::rows(&*mind).concat();
            assert!(!cells.is_empty() && cells.iter().all(|cell| cell.abs() < 100.0), "{kind}: {cells:?}");
        }
    }
}

#[test]
fn the_last_play_off_has_room_however_many_islands_there_are() {
    let task = against(&duel("soldier", "soldier"), "random", 400);
    let untrained = start("kind = 'cma-es'", &task).mind().file();
    for islands in [1, 7, 30] {
        let trained = finish(start(&format!("kind = 'cma-es'\npopulation = 4\nislands = {islands}"), &task));
        assert!(trained.mind().file() != untrained, "{islands}");
    }
}

#[test]
fn the_champion_beats_the_veteran() {
    let (game, seed) = (games::load("skirmish-10v10").unwrap(), hexgym_env::Seed::new(5));
    let minds = hexgym_minds::lineup(&game, &["champion", "veteran"]).unwrap();
    assert!(hexgym_trainers::evaluate(&game, &minds, 0, seed, 0..300, &|_| true).unwrap().wins > 195);
}
