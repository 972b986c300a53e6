//! The learners of mixed policies, and TERSQ, against known answers.

mod common;

use common::{against, duel, finish, rows, score, start, table};
use hexgym_env::{Game, games};
use hexgym_trainers::{Player, Solver, Task};

const ONE_GOOD_ACTION: &str = "actions = ['a', 'b', 'c']\nsecond_actions = ['x']\npayoffs = [[0], [1], [0]]";

#[test]
fn hill_climbing_moves_one_step_toward_the_greedy_action() {
    let game = games::read(&table(ONE_GOOD_ACTION)).unwrap();
    // Whichever action is played becomes the greedy one, and each other gives up half of the step.
    let settings =
        "kind = 'phc'\nepsilon = 0\ninitial = -1\nalpha = 1\ndelta = 0.25\npolicy = { a = 1, b = 1, c = 2 }";
    let mut policy = rows(&*finish(start(settings, &against(&game, "random", 1))).mind()).remove(0);
    policy.iter_mut().zip([0.25, 0.25, 0.5]).for_each(|(chance, first)| *chance -= first);
    policy.sort_by(f64::total_cmp);
    assert_eq!(policy, [-0.125, -0.125, 0.25]);
}

#[test]
fn minimax_q_finds_a_matrix_games_equilibrium_whoever_it_plays() {
    let game = games::read(&table("actions = ['a', 'b']\npayoffs = [[3, -1], [-2, 1]]")).unwrap();
    let policy =
        rows(&*finish(start("kind = 'minimax-q'", &against(&game, "random", 2000))).mind()).remove(0);
    assert!((policy[0] - 3.0 / 7.0).abs() < 1e-4 && (policy[1] - 4.0 / 7.0).abs() < 1e-4, "{policy:?}");
}

#[test]
#[ignore = "slow: .ci/full studies"]
fn minimax_q_is_hard_to_exploit_after_self_play() {
    let game = duel("squire", "squire");
    let task = Task::new(game.clone(), 0, vec![vec![Player::Learner; 2]], 3_000_000);
    let mind = finish(start("kind = 'minimax-q'", &task)).mind().bind(game.spec(), 0).unwrap();
    let worst_case = Solver::new(&game).unwrap().solve([Some(&mind), None]).unwrap().value;
    assert!(worst_case > -0.15, "{worst_case}");
}

#[test]
fn defaults_come_near_the_optimum_of_0_829() {
    let task = against(&duel("soldier", "soldier"), "prefer:slash,rest", 1_000_000);
    for kind in ["phc", "wolf-phc", "tersq"] {
        let value = score(&task, &*finish(start(&format!("kind = '{kind}'"), &task)).mind(), 200_000).value();
        assert!((0.77..0.835).contains(&value), "{kind}: {value}");
    }
}

#[test]
fn tersq_settles_on_the_sigma_that_earns_most() {
    let task = against(&games::read(&table(ONE_GOOD_ACTION)).unwrap(), "random", 10_000);
    let trainer = finish(start("kind = 'tersq'\nsigmas = [0.3, 0.95, 0.6]", &task));
    let best = trainer.figures().into_iter().find(|(name, _)| *name == "best_sigma").unwrap().1;
    assert!((best - 0.95).abs() < 1e-6, "{best}");
}
