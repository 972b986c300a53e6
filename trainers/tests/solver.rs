//! The solver on games whose answers can be worked out by hand.

mod common;

use common::{against, duel, finish, score, start, table};
use hexgym_env::combat::Body;
use hexgym_env::games::{self, Duel};
use hexgym_env::input::Folder;
use hexgym_env::{AnyGame, Game, Mind, Seed};
use hexgym_minds::{Minds, lineup};
use hexgym_trainers::{SolveError, Solver, add_optimal, evaluate};

const REST: &str = "{ name = 'rest', kind = 'rest', ticks = 1, restores = 1 }";

/// A duel of two bodies, each given as its hp and its actions besides resting.
fn bout(sides: [(u32, &str); 2]) -> AnyGame {
    let [first, second] = sides.map(|(hp, actions)| {
        let text = format!("name = 'test'\nhp = {hp}\nfp = 1\nattack = 1\naction = [{REST}, {actions}]");
        Body::read(&table(&text)).unwrap()
    });
    AnyGame::new(Duel::new(first, second))
}

fn poke(hit: u32) -> String {
    format!("{{ name = 'poke', kind = 'attack', ticks = 1, cost = 0, hit = {hit} }},")
}

#[track_caller]
fn assert_value(game: &AnyGame, minds: [Option<&str>; 2], expected: f64) {
    let bound =
        lineup(game, &minds.map(|name| name.unwrap_or("random"))[..game.spec().factions.len()]).unwrap();
    let value =
        Solver::new(game).unwrap().solve([0, 1].map(|side| minds[side].map(|_| &bound[side]))).unwrap().value;
    assert!((value - expected).abs() < 1e-5, "{minds:?}: {value} for {expected}");
}

fn optimal(game: &AnyGame, side: usize) -> hexgym_minds::AnyMind {
    let mut minds = Minds::default();
    add_optimal(&mut minds);
    minds.load("optimal", &Folder::default(), Some(game)).unwrap().bind(game.spec(), side).unwrap()
}

#[test]
fn matrix_games_have_their_known_equilibria() {
    let uneven = games::read(&table("actions = ['a', 'b']\npayoffs = [[3, -1], [-2, 1]]")).unwrap();
    for (game, value, mixtures) in [
        (games::load("matching-pennies").unwrap(), 0.0, [vec![0.5; 2], vec![0.5; 2]]),
        (games::load("rock-paper-scissors").unwrap(), 0.0, [vec![1.0 / 3.0; 3], vec![1.0 / 3.0; 3]]),
        (uneven, 1.0 / 7.0, [vec![3.0 / 7.0, 4.0 / 7.0], vec![2.0 / 7.0, 5.0 / 7.0]]),
    ] {
        assert_value(&game, [None; 2], value);
        for (side, expected) in mixtures.iter().enumerate() {
            let mut chances = vec![0.0; expected.len()];
            assert!(optimal(&game, side).chances(&game.view(&game.new_state(), side), &mut chances));
            assert!(chances.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5), "{chances:?}");
        }
    }
}

#[test]
fn the_cliff_is_thirteen_steps_and_soccer_is_even() {
    assert_value(&games::load("cliff").unwrap(), [None; 2], -13.0);
    assert_value(&games::load("soccer-draws").unwrap(), [None; 2], 0.0);
}

#[test]
fn the_solver_ignores_even_the_earliest_cut_off_of_soccer() {
    // The first side is three steps from the goal, and the second is behind it.
    let rules = "[soccer]\nstart = [[2, 1], [0, 3]]\nball = 'first'\ncut_off = 2";
    assert_value(&games::read(&common::table(rules)).unwrap(), [None; 2], 1.0);
}

#[test]
fn a_duel_that_never_ends_is_worth_nothing() {
    let game = bout([(2, &poke(50)), (2, &poke(50))]);
    assert_value(&game, [Some("prefer:rest"); 2], 0.0);
    // Resting for ever ties with poking in every state, but only poking ever wins.
    assert_value(&game, [None, Some("prefer:rest")], 1.0);
    assert_value(&bout([(2, ""), (2, "")]), [None; 2], 0.0);
    assert_value(&bout([(2, ""), (2, &poke(1))]), [None; 2], -1.0);
}

#[test]
fn the_optimal_mind_finishes_a_foe_that_it_could_toy_with() {
    let game = bout([(3, &poke(50)), (3, "")]);
    let minds = [optimal(&game, 0), lineup(&game, &["random"; 2]).unwrap().remove(1)];
    assert_eq!(evaluate(&game, &minds, 0, Seed::new(0), 0..200, &|_| true).unwrap().wins, 200);
}

#[test]
fn a_foe_that_heals_as_fast_as_it_is_hurt_cannot_be_beaten() {
    let mend =
        |ticks| format!("{{ name = 'mend', kind = 'heal', ticks = {ticks}, cost = 0, restores = 5 }},");
    assert_value(&bout([(5, &poke(100)), (5, &mend(2))]), [None; 2], 0.0);
    assert_value(&bout([(5, &poke(100)), (5, &mend(6))]), [None; 2], 1.0);
}

#[test]
fn one_blow_each_follows_the_closed_form() {
    // Both strike in the same tick, so a side wins by hitting alone, and two hits draw.
    let (own, foe) = (0.6, 0.3);
    let value = (own * (1.0 - foe) - foe * (1.0 - own)) / (1.0 - (1.0 - own) * (1.0 - foe));
    assert_value(&bout([(1, &poke(60)), (1, &poke(30))]), [None; 2], value);
}

/// A duel that honours recovery, of two bodies that are each given as their keys and their actions besides resting.
fn bout_with_mechanics(sides: [(&str, &str); 2]) -> AnyGame {
    let [first, second] = sides.map(|(keys, actions)| {
        Body::read(&table(&format!("name = 'test'\nfp = 1\n{keys}\naction = [{REST}, {actions}]"))).unwrap()
    });
    AnyGame::new(Duel::with_recovery(first, second))
}

#[test]
fn each_mechanic_follows_its_closed_form_in_a_race_against_a_sure_blow() {
    // The foe kills at tick 9, so the value depends on how many attempts the mechanic allows before then.
    let doom = "{ name = 'doom', kind = 'attack', ticks = 9, hit = 100, power = 9 }";
    let (hit, miss) = (0.3, 0.7f64);
    let bleed = "{ name = 'bleed', kind = 'boost', ticks = 1, uses = 1, effect = { ticks = 1, hp = -1 } }";
    for (keys, other, foe, loses) in [
        ("ticks = 2, power = 1, bonus = { big = 100 }", "", "hp = 2\ntags = 'big'", miss.powi(4)),
        ("ticks = 1, power = 1, cooldown = 3", "", "hp = 1", miss.powi(3)),
        ("ticks = 1, power = 1, uses = 2", "", "hp = 1", miss.powi(2)),
        ("ticks = 2, power = 1, below_hp = 50", bleed, "hp = 1", miss.powi(3)),
        ("ticks = 2, effect = { ticks = 4, hp = -1, every = 2 }", "", "hp = 2", miss.powi(2)),
        // Only two hits between one recovery and the next can kill.
        (
            "ticks = 2, power = 1",
            "",
            "hp = 2\nrecovery = { hp = 1, every = 4 }",
            (1.0f64 - hit * hit).powi(2),
        ),
    ] {
        let own = format!("{{ name = 'poke', kind = 'attack', hit = 30, {keys} }}, {other}");
        let game = bout_with_mechanics([("hp = 2", &own), (foe, doom)]);
        assert_value(
            &game,
            [Some("prefer:poke,rest").filter(|_| other.is_empty()), Some("prefer:doom")],
            1.0 - 2.0 * loses,
        );
    }
}

#[test]
fn a_cure_or_a_regeneration_outlasts_one_dose_of_poison() {
    let venom = "{ name = 'venom', kind = 'attack', ticks = 1, hit = 60, uses = 1, effect = { ticks = 4, hp = -1, every = 2 } }";
    for (remedy, value) in [
        ("", -0.6),
        ("{ name = 'purge', kind = 'heal', ticks = 1, cures = true }", 0.0),
        ("{ name = 'knit', kind = 'boost', ticks = 1, effect = { ticks = 2, hp = 1, every = 2 } }", 0.0),
    ] {
        assert_value(&bout_with_mechanics([("hp = 2", remedy), ("hp = 1", venom)]), [None; 2], value);
    }
}

#[test]
fn with_every_mechanic_sampling_agrees_with_the_solver_and_optimal_cannot_be_exploited() {
    let game = bout_with_mechanics([
        (
            "hp = 6\nrecovery = { hp = 1, every = 4 }",
            "{ name = 'poke', kind = 'attack', ticks = 2, hit = 70, power = 1, bonus = { big = 100 } },
             { name = 'purge', kind = 'heal', ticks = 1, uses = 1, cures = true },
             { name = 'rage', kind = 'boost', ticks = 1, below_hp = 50, effect = { ticks = 4, attack = 1, hp = 1, every = 4 } }",
        ),
        (
            "hp = 7\ntags = 'big'",
            "{ name = 'poke', kind = 'attack', ticks = 2, hit = 70, power = 2 },
             { name = 'venom', kind = 'attack', ticks = 1, hit = 80, cooldown = 5, effect = { ticks = 4, hp = -1, every = 2, disables = 'boost' } }",
        ),
    ]);
    let solver = Solver::new(&game).unwrap();
    let best = [0, 1].map(|side| optimal(&game, side));
    let [random, veteran] = ["random", "veteran"].map(|name| lineup(&game, &[name; 2]).unwrap());
    for minds in [&random[..], &veteran, &best] {
        let exact = solver.solve([Some(&minds[0]), Some(&minds[1])]).unwrap().value;
        let tally = evaluate(&game, minds, 0, Seed::new(0), 0..20_000, &|_| true).unwrap();
        assert!((tally.value() - exact).abs() < 4.0 * tally.standard_error(), "{tally:?} for {exact}");
    }
    let value = solver.solve([None; 2]).unwrap().value;
    for minds in [[Some(&best[0]), None], [None, Some(&best[1])]] {
        assert!((solver.solve(minds).unwrap().value - value).abs() < 1e-4);
    }
}

#[test]
fn the_optimal_mind_cannot_be_exploited_in_either_seat() {
    let mend = "{ name = 'mend', kind = 'heal', ticks = 3, cost = 0, restores = 2 },";
    let dodge = "{ name = 'dodge', kind = 'guard', ticks = 1, cost = 0, dodge = 100 },";
    let wary = |hit, other| poke(hit) + other;
    // In all but the first, waiting can tie with acting.
    let games = [
        duel("squire", "squire"),
        games::load("soccer").unwrap(),
        games::load("soccer-draws").unwrap(),
        bout([(4, &wary(70, mend)), (4, &wary(50, mend))]),
        bout([(3, &wary(60, dodge)), (4, &wary(80, mend))]),
        bout([(2, &wary(50, dodge)), (3, &wary(50, dodge))]),
    ];
    for (index, game) in games.iter().enumerate() {
        for side in 0..2 {
            let (mind, solver) = (optimal(game, side), Solver::new(game).unwrap().side(side));
            let worst = solver.solve([0, 1].map(|seat| (seat == side).then_some(&mind))).unwrap().value;
            assert!(
                (solver.solve([None; 2]).unwrap().value - worst).abs() < 1e-4,
                "game {index}, side {side}: {worst}"
            );
        }
    }
}

#[test]
fn sampling_agrees_with_the_solver_on_trained_minds() {
    let game = duel("soldier", "brute");
    let task = against(&game, "prefer:cleave,rest", 20_000);
    for kind in ["q-learning", "wolf-phc"] {
        let mind = finish(start(&format!("kind = '{kind}'"), &task)).mind();
        let minds = task.lineup(&task.seatings[0], &*mind).unwrap();
        let exact = Solver::new(&game).unwrap().solve([Some(&minds[0]), Some(&minds[1])]).unwrap().value;
        let tally = score(&task, &*mind, 400_000);
        assert!(
            (tally.value() - exact).abs() < 4.0 * tally.standard_error(),
            "{kind}: {tally:?} for {exact}"
        );
    }
}

#[test]
fn a_game_past_the_limit_is_refused_with_the_figure() {
    let game = duel("soldier", "soldier");
    let refusal = Solver::new(&game).unwrap().max_states(5000).solve([None; 2]).unwrap_err();
    assert!(
        matches!(&refusal, SolveError::TooLarge(text) if text.contains("5000") || text.contains("5,000")),
        "{refusal}"
    );
    assert!(matches!(Solver::new(&games::load("skirmish-3v3").unwrap()), Err(SolveError::Unsolvable(_))));
}

#[test]
fn a_duel_is_solved_once_however_its_loads_alternate_with_anothers() {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    static LOOKS: AtomicUsize = AtomicUsize::new(0);
    let mut minds = hexgym_minds::Minds::default();
    hexgym_trainers::add_optimal_while(&mut minds, || LOOKS.fetch_add(1, Relaxed) < usize::MAX);
    let solved_anew = [3, 4, 3, 4].map(|hp| {
        LOOKS.store(0, Relaxed);
        minds.load("optimal", &Default::default(), Some(&bout([(hp, &poke(50)), (2, &poke(70))]))).unwrap();
        LOOKS.load(Relaxed) > 0
    });
    assert_eq!(solved_anew, [true, true, false, false]);
}
