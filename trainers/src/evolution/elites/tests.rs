//! The search on test functions: against pyribs, and under noise.

use super::grid::{Grid, Member, Record};
use crate::Style;
use crate::evolution::genetic::{Genetic, Settings};
use crate::evolution::genome::{Lines, Vectors};
use crate::evolution::settings::Method;
use crate::evolution::situations::Survey;
use crate::support::random::Draws;
use hexgym_env::input::{Folder, Node, Source};
use hexgym_env::{Rng, Seed};
use std::f64::consts::TAU;

/// These constants match `benches/peers/archives.py`, which wrote the reference.
const BOUND: f64 = 5.12;
const OPTIMUM: f64 = 2.048;
const STEP: f64 = 0.5;
const BATCH: usize = 555;
const REFERENCE: &str = include_str!("../../../tests/data/archives.csv");

struct Problem<'a> {
    function: &'a str,
    dimensions: usize,
    bins: usize,
    /// The standard deviation of a fitness.
    noise: f64,
    tournament: usize,
}

impl Problem<'_> {
    /// From 0 at the far corner to 100 at the optimum.
    fn fitness(&self, genes: &[f64]) -> f64 {
        let ripple = if self.function == "rastrigin" { 10.0 } else { 0.0 };
        let cost = |x: f64| (x - OPTIMUM).powi(2) + ripple * (1.0 - libm::cos(TAU * (x - OPTIMUM)));
        100.0 * (1.0 - genes.iter().copied().map(cost).sum::<f64>() / (cost(-BOUND) * genes.len() as f64))
    }

    fn score(&self, genes: &[f64], rng: &mut Rng) -> Record {
        let folded = |x: &f64| if x.abs() > BOUND { BOUND / x } else { *x };
        let readings =
            genes.chunks(genes.len() / 2).map(|half| [half.iter().map(folded).sum(), 1.0]).collect();
        Record {
            episodes: 1,
            fitness: self.fitness(genes) + self.noise * rng.normal(),
            readings,
            ..Record::default()
        }
    }

    /// Searches as the trainer does, until `evaluations` are spent.
    fn search(&self, population: usize, rescored: usize, evaluations: usize, seed: Seed) -> Grid<Vec<f64>> {
        let reach = BOUND * self.dimensions as f64 / 2.0;
        let edges = (1..self.bins).map(|edge| reach * (2.0 * edge as f64 / self.bins as f64 - 1.0)).collect();
        let axes = vec![Style { name: String::new(), edges }; 2];
        let table =
            Node::parse(Source::new("test", &format!("tournament = {}", self.tournament), Folder::default()))
                .unwrap();
        let breeding = Genetic {
            settings: Settings::read(&table, population, Method::Elites).unwrap(),
            breeder: Lines(Vectors { dimensions: self.dimensions, step: STEP }),
            first: vec![0.0; self.dimensions],
        };
        let (mut grid, mut spent, rng) = (Grid::new(), 0, &mut seed.rng());
        loop {
            let again = grid.doubtful(rescored, breeding.settings.tournament);
            spent += population + again.len();
            if spent > evaluations {
                return grid;
            }
            let parents: Vec<_> = grid.elites().map(|elite| &elite.genes).collect();
            let offspring = breeding.breed(&parents, &Survey::default(), seed.child(spent as u64));
            let again =
                again.into_iter().map(|place| (place, self.score(&grid.member(place).genes, rng))).collect();
            let new = offspring
                .into_iter()
                .map(|genes| Member { record: self.score(&genes, rng), genes })
                .collect();
            grid.update(&axes, again, new);
        }
    }
}

#[test]
fn the_archive_is_as_full_and_as_good_as_that_of_the_reference() {
    type Row = (String, String, usize, usize, f64, f64);
    let rows: Vec<Row> =
        csv::Reader::from_reader(REFERENCE.as_bytes()).deserialize().map(Result::unwrap).collect();
    let mut behind = Vec::new();
    for (_, function, dimensions, evaluations, ..) in rows.iter().filter(|row| row.0 == "map-elites") {
        // The reference draws parents uniformly. The default is run only for its figures.
        let [(coverage, qd_score), _] = [1, 4].map(|tournament| {
            let problem = Problem { function, dimensions: *dimensions, bins: 100, noise: 0.0, tournament };
            let [mut coverage, mut qd_score] = [0.0; 2];
            for grid in (0..3).map(|run| problem.search(BATCH, BATCH, *evaluations, Seed::new(run))) {
                coverage += grid.cells() as f64 / 300.0;
                qd_score += grid.elites().map(|elite| elite.record.mean().max(0.0)).sum::<f64>() / 30_000.0;
            }
            println!("{function} ({dimensions}), tournament {tournament}: coverage {coverage:.2}, QD score {qd_score:.2}");
            (coverage, qd_score)
        });
        let peers = rows
            .iter()
            .filter(|row| row.0.starts_with("map-elites") && (&row.1, row.2) == (function, *dimensions));
        behind.extend(peers.filter(|row| coverage < 0.9 * row.4 || qd_score < 0.9 * row.5));
    }
    assert!(behind.is_empty() && rows.len() == 9, "{behind:?}");
}

#[test]
fn scoring_again_keeps_luck_from_filling_the_archive() {
    let problem = Problem { function: "sphere", dimensions: 4, bins: 6, noise: 10.0, tournament: 4 };
    let [(plain, plain_luck), (careful, luck)] = [0, 64].map(|rescored| {
        let grids: Vec<_> = (0..5).map(|run| problem.search(64, rescored, 30_000, Seed::new(run))).collect();
        let elites: Vec<_> = grids.iter().flat_map(|grid| grid.elites().take(10)).collect();
        let mean = |figure: &dyn Fn(&Member<Vec<f64>>) -> f64| {
            elites.iter().map(|elite| figure(elite)).sum::<f64>() / 50.0
        };
        let truth = mean(&|elite| problem.fitness(&elite.genes));
        (truth, mean(&|elite| elite.record.mean()) - truth)
    });
    println!("true fitness {careful:.1} against {plain:.1}, and luck {luck:.1} against {plain_luck:.1}");
    assert!(careful > plain && luck < plain_luck / 2.0);
}

#[test]
fn a_member_moves_to_the_cell_that_its_further_episodes_show() {
    let axes = [Style { name: String::new(), edges: vec![0.5] }];
    let record = |episodes: u64, fitness: f64, style: f64| {
        let count = episodes as f64;
        Record {
            episodes,
            fitness: fitness * count,
            readings: vec![[style * count, count]],
            ..Record::default()
        }
    };
    let mut grid = Grid::new();
    let members =
        [('a', 0.9), ('b', 0.2)].map(|(genes, fitness)| Member { genes, record: record(1, fitness, 0.4) });
    grid.update(&axes, Vec::new(), members.into());
    assert_eq!((grid.cells(), grid.doubtful(9, 1)), (1, vec![(0, 0), (0, 1)]));
    grid.update(&axes, vec![((0, 0), record(3, 0.9, 0.6))], Vec::new());
    assert_eq!([0, 1].map(|cell| grid.member((cell, 0)).genes), ['b', 'a']);
    // The repeat showed no noise, so only the best is watched for any.
    assert_eq!(grid.doubtful(9, 1), [(1, 0)]);
}
