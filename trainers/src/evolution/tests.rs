//! The optimisers against reference implementations, on functions whose minima are known.

use super::cma::Cma;
use super::differential::Differential;
use super::genetic::{Genetic, Settings};
use super::genome::Vectors;
use super::optimiser::Optimiser;
use super::settings::Method;
use super::situations::Survey;
use hexgym_env::Seed;
use hexgym_env::input::{Folder, Node, Source};
use std::collections::HashSet;
use std::f64::consts::TAU;

/// These constants match `benches/peers/optimisers.py`, which wrote the reference.
const START: f64 = 1.5;
const SPREAD: f64 = 2.0;
const RUNS: u64 = 21;
const REFERENCE: &str = include_str!("../../tests/data/optimisers.csv");

fn table(text: &str) -> Node {
    Node::parse(Source::new("test", text, Folder::default())).unwrap()
}

fn genetic(population: usize, dimensions: usize, step: f64) -> Genetic<Vectors> {
    let settings = Settings::read(&table(""), population, Method::Genetic).unwrap();
    Genetic { settings, breeder: Vectors { dimensions, step }, first: vec![0.0; dimensions] }
}

fn value(function: &str, genes: &[f64]) -> f64 {
    let x: Vec<f64> = genes.iter().map(|gene| START + gene).collect();
    match function {
        "sphere" => x.iter().map(|x| x * x).sum(),
        "rosenbrock" => {
            x.windows(2).map(|x| 100.0 * (x[1] - x[0] * x[0]).powi(2) + (1.0 - x[0]).powi(2)).sum()
        }
        _ => x.iter().map(|x| x * x + 10.0 - 10.0 * libm::cos(TAU * x)).sum(),
    }
}

/// The median number of distinct points evaluated to reach `target`. Repeats are not counted, because a point is
/// re-evaluated only to cope with noisy fitness.
fn evaluations(
    optimiser: &impl Optimiser<Genes = Vec<f64>>,
    function: &str,
    target: f64,
    most: usize,
) -> usize {
    let run = |run: u64| {
        let (mut state, mut tried) = (optimiser.start(), HashSet::new());
        for generation in 0..most as u64 / 4 {
            let asked = optimiser.ask(&mut state, &Survey::default(), Seed::new(run).child(generation));
            let fitness: Vec<f64> = asked.iter().map(|genes| -value(function, genes)).collect();
            tried.extend(
                asked.iter().map(|genes| genes.iter().map(|gene| gene.to_bits()).collect::<Vec<_>>()),
            );
            if tried.len() > most || fitness.iter().any(|fitness| -fitness < target) {
                return tried.len();
            }
            optimiser.tell(&mut state, asked, &fitness);
        }
        usize::MAX
    };
    let mut counts: Vec<usize> = (0..RUNS).map(run).collect();
    counts.sort_unstable();
    counts[counts.len() / 2]
}

#[test]
fn each_optimiser_needs_about_the_evaluations_of_its_reference() {
    let mut slow = Vec::new();
    for row in csv::Reader::from_reader(REFERENCE.as_bytes()).deserialize() {
        let (name, function, dimensions, population, target, reference): (
            String,
            String,
            usize,
            usize,
            f64,
            usize,
        ) = row.unwrap();
        let most = 3 * reference;
        let ours = match name.as_str() {
            "genetic" => evaluations(&genetic(population, dimensions, SPREAD), &function, target, most),
            "differential-evolution" => {
                let differential = Differential::read(
                    &table("strategy = 'rand'\ncrossover = 0.9"),
                    population,
                    dimensions,
                    SPREAD,
                );
                evaluations(&differential.unwrap(), &function, target, most)
            }
            _ => evaluations(
                &Cma::new(population, dimensions, SPREAD, name != "cma-es"),
                &function,
                target,
                most,
            ),
        };
        println!("{name} on {function}: {ours} against {reference}");
        slow.extend((2 * ours.min(most) > 3 * reference).then_some((name, function)));
    }
    assert!(slow.is_empty(), "over 1.5 times the reference: {slow:?}");
}

/// A search must keep its genes finite long after it has converged, and also when all candidates tie.
#[test]
fn genes_stay_finite_on_flat_and_endless_slopes() {
    fn check(optimiser: &impl Optimiser<Genes = Vec<f64>>) {
        for fitness in [|_: &[f64]| 0.0, |x: &[f64]| x[0], |x: &[f64]| -x[0].abs()] {
            let mut state = optimiser.start();
            for generation in 0..4000 {
                let asked = optimiser.ask(&mut state, &Survey::default(), Seed::new(generation));
                assert!(asked.iter().flatten().all(|gene| gene.is_finite()));
                let fitness: Vec<f64> = asked.iter().map(|genes| fitness(genes)).collect();
                optimiser.tell(&mut state, asked, &fitness);
            }
        }
    }
    for (population, dimensions) in [(4, 1), (5, 3), (64, 2)] {
        check(&genetic(population, dimensions, 1.0));
        check(&Differential::read(&table("weight = 2"), population, dimensions, 1.0).unwrap());
        check(&Cma::new(population, dimensions, 1.0, false));
        check(&Cma::new(population, dimensions, 1.0, true));
    }
}
