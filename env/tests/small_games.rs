//! The rules of soccer, the cliff and matrix games.

use hexgym_env::gym::Episode;
use hexgym_env::input::{Folder, Node, Result, Source};
use hexgym_env::{AnyGame, Game, Outcome, Seed, games};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Plays steps such as `"forward stand"`, an action for each agent, and gives the first side's reward.
fn play(game: &AnyGame, episode: &mut Episode<<AnyGame as Game>::State>, steps: &[&str]) -> f32 {
    let mut reward = 0.0;
    for step in steps {
        let names: Vec<&str> = step.split(' ').collect();
        episode.choose_all(game, |agent, _, _| game.spec().role_of(agent).action(names[agent]).unwrap());
        episode.step(game, &mut ());
        reward += game.rewards(episode.state()).first().unwrap_or(&0.0);
    }
    reward
}

fn begin(game: &AnyGame, seed: u64) -> Episode<<AnyGame as Game>::State> {
    let mut episode = Episode::new(game);
    episode.start(game, Seed::new(seed));
    episode
}

fn senses<const N: usize>(game: &AnyGame, episode: &Episode<<AnyGame as Game>::State>) -> [f32; N] {
    std::array::from_fn(|sense| game.sense(episode.state(), 0, sense))
}

#[test]
fn soccer_gives_the_ball_to_whoever_is_run_into_and_scores_only_with_it() {
    let game = games::load("soccer").unwrap();
    let mut kick_offs = 0.0;
    for seed in 0..400 {
        let mut episode = begin(&game, seed);
        let [place @ .., ball] = senses::<5>(&game, &episode);
        assert_eq!(place, [1.0, 2.0, 3.0, 1.0]);
        kick_offs += ball;

        let mut past = episode.clone();
        assert_eq!(play(&game, &mut past, &["forward stand"; 4]), ball);
        assert_eq!(past.running(), ball == 0.0);
        assert_eq!(play(&game, &mut episode.clone(), &["back stand"; 2]), -ball, "an own goal");
        let mut wide = episode.clone();
        assert_eq!(play(&game, &mut wide, &[&["right stand"; 2][..], &["forward stand"; 5]].concat()), 0.0);
        assert_eq!(senses(&game, &wide), [4.0, 3.0]);

        play(&game, &mut episode, &["left stand", "forward stand", "forward stand"]);
        assert_eq!(senses(&game, &episode), [2.0, 1.0, 3.0, 1.0, 0.0]);
        play(&game, &mut episode, &["stand forward"]);
        assert_eq!(senses(&game, &episode), [2.0, 1.0, 3.0, 1.0, 1.0]);
    }
    assert!((160.0..240.0).contains(&kick_offs));
}

#[test]
fn each_step_of_soccer_draws_is_drawn_one_time_in_ten() {
    let game = games::load("soccer-draws").unwrap();
    let scored = (0..20_000).filter(|&seed| {
        let mut episode = begin(&game, seed);
        (0..4).any(|_| episode.running() && play(&game, &mut episode, &["forward stand"]) > 0.0)
    });
    // It has the ball half the time, and is four steps from the goal.
    assert!((scored.count() as f64 / 20_000.0 - 0.5 * 0.9_f64.powi(4)).abs() < 0.012);
}

#[test]
fn soccer_moves_run_in_random_order() {
    let game = games::load("soccer").unwrap();
    let first_there = (0..400).filter(|&seed| {
        let mut episode = begin(&game, seed);
        play(&game, &mut episode, &["left stand", "forward forward"]);
        let [x, _, foe_x, _, ball] = senses(&game, &episode);
        assert!([[2.0, 3.0, 1.0], [1.0, 2.0, 0.0]].contains(&[x, foe_x, ball]));
        x == 2.0
    });
    assert!((160..240).contains(&first_there.count()));
}

#[test]
fn the_cliff_costs_a_hundred_and_sends_the_walker_back() {
    let game = games::load("cliff").unwrap();
    let mut episode = begin(&game, 0);
    assert_eq!(play(&game, &mut episode, &["left", "up", "right", "down"]), -103.0);
    assert_eq!(senses(&game, &episode), [0.0, 3.0]);
    assert_eq!(play(&game, &mut episode, &[&["up"][..], &["right"; 11], &["down"]].concat()), -13.0);
    assert!(!episode.running() && game.outcome(episode.state(), 0) == Outcome::Win);
}

fn matrix(text: &str) -> Result<AnyGame> {
    games::read(&Node::parse(Source::new("game.toml", text, Folder::default()))?)
}

#[test]
fn a_bad_matrix_is_refused_with_its_line_and_cause() {
    for (rest, cause) in [
        ("payoffs = [[1, 2]]", "found 1"),
        ("payoffs = [[1, 2], [3]]", "found 1"),
        ("payoffs = [[1, 2], [3, nan]]", "payoffs"),
        ("payofs = [[1, 2], [3, 4]]", "payoffs"),
        ("second_actions = ['x', 'x']\npayoffs = []", "two actions"),
        ("second_actions = []\npayoffs = []", "at least one"),
    ] {
        let message = matrix(&format!("actions = ['a', 'b']\n{rest}")).unwrap_err().to_string();
        assert!(message.contains("game.toml:2") && message.contains(cause), "{message}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_matrix_is_read_if_it_is_two_by_two_and_pays_what_it_says(
        payoffs in prop::collection::vec(prop::collection::vec(-9..9i8, 1..4), 1..4),
    ) {
        let game = matrix(&format!("actions = ['a', 'b']\nsecond_actions = ['b', 'c']\npayoffs = {payoffs:?}"));
        prop_assert_eq!(game.is_ok(), payoffs.len() == 2 && payoffs.iter().all(|row| row.len() == 2));
        if let Ok(game) = game {
            let paid = ["a b", "a c", "b b", "b c"].map(|step| play(&game, &mut begin(&game, 0), &[step]) as i8);
            prop_assert_eq!(paid.to_vec(), payoffs.concat());
        }
    }
}
