//! The engine and the solver against exact results from an independent solver.

mod common;

use hexgym_env::Seed;
use hexgym_minds::lineup;
use hexgym_trainers::{Solver, evaluate};

#[derive(serde::Deserialize)]
struct Row {
    first: String,
    second: String,
    first_mind: String,
    second_mind: String,
    value: f64,
    win: Option<f64>,
    loss: Option<f64>,
}

fn rows() -> Vec<Row> {
    csv::Reader::from_reader(&include_bytes!("data/reference.csv")[..])
        .deserialize()
        .map(Result::unwrap)
        .collect()
}

#[test]
fn sampled_duels_match_the_exact_chances() {
    const EPISODES: u64 = 1_000_000;
    let rows: Vec<Row> = rows().into_iter().filter(|row| row.win.is_some()).collect();
    assert_eq!(rows.len(), 9);
    for Row { first, second, first_mind, second_mind, win, loss, .. } in rows {
        let game = common::duel(&first, &second);
        let minds = lineup(&game, &[&first_mind, &second_mind]).unwrap();
        let tally = evaluate(&game, &minds, 0, Seed::new(0), 0..EPISODES, &|_| true).unwrap();
        for (count, exact) in [(tally.wins, win.unwrap()), (tally.losses, loss.unwrap())] {
            // Four standard errors, and the reference's rounding.
            let tolerance = 4.0 * (exact * (1.0 - exact) / EPISODES as f64).sqrt() + 0.00005;
            let measured = count as f64 / EPISODES as f64;
            assert!(
                (measured - exact).abs() < tolerance,
                "{first} {first_mind}, {second} {second_mind}: {measured} for {exact}"
            );
        }
    }
}

#[test]
fn the_solver_matches_every_row() {
    assert_eq!(rows().len(), 16);
    for Row { first, second, first_mind, second_mind, value, win, loss } in rows() {
        let game = common::duel(&first, &second);
        let minds = [(0, &first_mind), (1, &second_mind)].map(|(side, name)| {
            (!["optimal", "best response"].contains(&name.as_str())).then(|| {
                let mut names = ["random"; 2];
                names[side] = name;
                lineup(&game, &names).unwrap().remove(side)
            })
        });
        let solution = Solver::new(&game).unwrap().solve([minds[0].as_ref(), minds[1].as_ref()]).unwrap();
        let chances = solution.chances.map_or([None; 2], |chances| chances.map(Some));
        for (solved, exact) in [(Some(solution.value), Some(value)), (chances[0], win), (chances[1], loss)] {
            assert_eq!(solved.is_some(), exact.is_some());
            let error = solved.unwrap_or(0.0) - exact.unwrap_or(0.0);
            assert!(error.abs() < 0.0001, "{first} {first_mind}, {second} {second_mind}: {solution:?}");
        }
    }
}
