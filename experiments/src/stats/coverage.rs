//! Tests that each kind of confidence interval covers the true value at least 93% of the time, and is not much wider
//! than it need be.

use super::ratings::Pairing;
use super::*;
use hexgym_env::gym::Tally;
use hexgym_env::{Rng, Seed};

const LEAST_COVERAGE: f64 = 0.93;
const TRIALS: usize = 3000;
const WIN_RATES: [f64; 3] = [0.5, 0.9, 0.99];
const SEEDS: [usize; 10] = [3, 4, 5, 6, 7, 8, 10, 12, 20, 40];

type Distribution = fn(&mut Rng) -> f64;
/// Both have a mean of 0 and a variance of 1.
const DISTRIBUTIONS: [(&str, Distribution); 2] = [
    ("normal", |rng| (-2.0 * (1.0 - rng.unit()).ln()).sqrt() * (std::f64::consts::TAU * rng.unit()).cos()),
    ("uniform", |rng| (rng.unit() - 0.5) * 12f64.sqrt()),
];

fn covers(estimate: Estimate, truth: f64) -> bool {
    (estimate.low..=estimate.high).contains(&truth)
}

fn width(estimate: Estimate) -> f64 {
    estimate.high - estimate.low
}

fn tally(wins: u64, draws: u64, losses: u64) -> Tally {
    let mut tally = Tally::default();
    (tally.wins, tally.draws, tally.losses) = (wins, draws, losses);
    (tally.reward, tally.reward_squared) = (wins as f64 - losses as f64, (wins + losses) as f64);
    tally
}

fn binomial(times: u64, trials: u64, chance: f64) -> f64 {
    let [k, n] = [times, trials].map(|count| count as f64);
    let ways = libm::lgamma(n + 1.0) - libm::lgamma(k + 1.0) - libm::lgamma(n - k + 1.0);
    (ways + k * chance.ln() + (n - k) * (1.0 - chance).ln()).exp()
}

fn simulated(mut trial: impl FnMut(&mut Rng) -> bool) -> f64 {
    let mut rng = Seed::new(1).rng();
    (0..TRIALS).filter(|_| trial(&mut rng)).count() as f64 / TRIALS as f64
}

/// The coverage is exact, since every possible count is tried.
#[test]
fn intervals_over_episodes_hold_from_five_up() {
    for (episodes, rate) in
        (5..=60).chain([100, 300, 1000]).flat_map(|episodes| WIN_RATES.map(|rate| (episodes, rate)))
    {
        let coverage = |truth: f64, estimate: &dyn Fn(u64) -> Estimate| {
            let likely = (0..=episodes)
                .map(|wins| (wins, binomial(wins, episodes, rate)))
                .filter(|(_, chance)| *chance > 1e-6);
            likely.filter(|&(wins, _)| covers(estimate(wins), truth)).map(|(_, chance)| chance).sum::<f64>()
        };
        let rated =
            |wins| ratings(2, &[Pairing { players: [0, 1], wins, draws: 0, losses: episodes - wins }])[0];
        for (kind, coverage) in [
            ("share", coverage(rate, &|wins| share(wins, episodes))),
            ("value", coverage(2.0 * rate - 1.0, &|wins| value(&tally(wins, 0, episodes - wins)))),
            ("value with draws", coverage(rate, &|wins| value(&tally(wins, episodes - wins, 0)))),
            ("rating", coverage(200.0 * (rate / (1.0 - rate)).log10(), &rated)),
        ] {
            assert!(coverage >= LEAST_COVERAGE, "{kind} at {rate} in {episodes}: {coverage}");
        }
    }
}

#[test]
fn a_value_stays_in_range_and_has_a_width() {
    for (wins, draws, losses) in
        [(1, 0, 0), (0, 1, 0), (0, 0, 1), (32, 0, 0), (19, 0, 1), (0, 1000, 0), (1 << 39, 0, 0)]
    {
        let estimate = value(&tally(wins, draws, losses));
        assert!(-1.0 <= estimate.low && estimate.low < estimate.high && estimate.high <= 1.0, "{estimate:?}");
    }
    // Newcombe (1998) gives 0.2535 to 0.3682 for this share by this method.
    let published = share(81, 263);
    assert!((published.low - 0.2535).abs() < 5e-5 && (published.high - 0.3682).abs() < 5e-5);
}

#[test]
fn intervals_over_seeds_hold_from_three_up() {
    for ((name, draw), seeds) in DISTRIBUTIONS.into_iter().flat_map(|it| SEEDS.map(|seeds| (it, seeds))) {
        let runs = |rng: &mut Rng, centre: f64| (0..seeds).map(|_| centre + draw(rng)).collect::<Vec<_>>();
        // The true probability that a score beats one whose mean is lower by 1, and by 3.
        let chances = if name == "normal" { [0.760_250, 0.983_053] } else { [0.747_008, 0.991_025] };
        let beats = |gap: f64, truth: f64| {
            simulated(|rng| {
                covers(improvement(&Scores::new([runs(rng, gap)]), &Scores::new([runs(rng, 0.0)])), truth)
            })
        };
        for (kind, coverage) in [
            ("mean", simulated(|rng| covers(Estimate::of_mean(&runs(rng, 0.0)), 0.0))),
            ("IQM", simulated(|rng| covers(Scores::new([runs(rng, 0.0)]).estimate(), 0.0))),
            (
                "IQM of tasks",
                simulated(|rng| {
                    covers(Scores::new([-2.0, 0.0, 2.0].map(|at| runs(rng, at))).estimate(), 0.0)
                }),
            ),
            ("no improvement", beats(0.0, 0.5)),
            ("some improvement", beats(1.0, chances[0])),
            ("much improvement", beats(3.0, chances[1])),
        ] {
            assert!(coverage >= LEAST_COVERAGE, "{kind} of {seeds} {name} scores: {coverage}");
        }
    }
}

/// Each width is compared with that of the normal interval from the true standard error.
#[test]
fn at_large_counts_intervals_are_hardly_wider_than_they_need_be() {
    let check = |kind: &str, width: f64, standard_error: f64| {
        let ratio = width / (2.0 * Z * standard_error);
        assert!((0.9..1.2).contains(&ratio), "{kind}: {ratio}");
    };
    for rate in WIN_RATES {
        let (wins, error) = ((1000.0 * rate) as u64, (rate * (1.0 - rate) / 1000.0).sqrt());
        check("share", width(share(wins, 1000)), error);
        check("value", width(value(&tally(wins, 0, 1000 - wins))), 2.0 * error);
        let rating = ratings(2, &[Pairing { players: [0, 1], wins, draws: 0, losses: 1000 - wins }])[0];
        check("rating", width(rating), 200.0 / std::f64::consts::LN_10 * error / (rate * (1.0 - rate)));
    }
    for (_, draw) in DISTRIBUTIONS {
        let mut rng = Seed::new(2).rng();
        let mut scores =
            |centre: f64| Scores::new([(0..50).map(|_| centre + draw(&mut rng)).collect::<Vec<_>>()]);
        let trials: Vec<[Estimate; 2]> =
            (0..TRIALS).map(|_| [scores(0.0).estimate(), improvement(&scores(1.0), &scores(0.0))]).collect();
        for (index, kind) in ["IQM", "improvement"].into_iter().enumerate() {
            let figures =
                |of: fn(Estimate) -> f64| trials.iter().map(|trial| of(trial[index])).collect::<Vec<_>>();
            check(kind, mean(&figures(width)), variance(&figures(|estimate| estimate.value)).sqrt());
        }
    }
}
