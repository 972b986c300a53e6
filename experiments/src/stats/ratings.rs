//! Bradley-Terry ratings on the Elo scale.

use super::Estimate;

/// A lead of 400 is odds of ten to one.
const ELO: f64 = 400.0 / std::f64::consts::LN_10;
/// Each player gets about this many made-up games, half won, so that a perfect record stays finite.
const PRIOR_GAMES: f64 = 2.0;
const MOST_STEPS: usize = 1_000;

/// The results of two players against each other, for the first.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pairing {
    pub players: [usize; 2],
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
}

type Matrix = Vec<Vec<f64>>;

/// A rating for each player, with a mean of 0. A draw is half a win. The pairings must join all players.
///
/// The intervals come from the spread that each pairing's games really had (a sandwich estimate), so
/// draws narrow them, and they do not assume that the model fits.
pub(crate) fn ratings(players: usize, pairings: &[Pairing]) -> Vec<Estimate> {
    let prior = PRIOR_GAMES / players as f64;
    let games = |pairing: &Pairing| (pairing.wins + pairing.draws + pairing.losses) as f64 + prior;
    let points = |pairing: &Pairing| pairing.wins as f64 + (pairing.draws as f64 + prior) / 2.0;
    let (mut strengths, mut inverse) = (vec![0.0; players], Matrix::new());
    for _ in 0..MOST_STEPS {
        let mut slope = vec![0.0; players];
        // The constant pins the mean, which the games leave free.
        let mut curvature = vec![vec![1.0; players]; players];
        for pairing in pairings {
            let [one, other] = pairing.players;
            let chance = 1.0 / (1.0 + libm::exp(strengths[other] - strengths[one]));
            let (surprise, weight) =
                (points(pairing) - games(pairing) * chance, games(pairing) * chance * (1.0 - chance));
            for (player, opponent, sign) in [(one, other, 1.0), (other, one, -1.0)] {
                slope[player] += sign * surprise;
                curvature[player][player] += weight;
                curvature[player][opponent] -= weight;
            }
        }
        inverse = inverted(curvature);
        let step: Vec<f64> =
            inverse.iter().map(|row| row.iter().zip(&slope).map(|(a, b)| a * b).sum()).collect();
        // Newton's step can overshoot where a record is nearly perfect, so none is longer than 1.
        let longest = step.iter().fold(0.0, |longest: f64, part| longest.max(part.abs()));
        strengths.iter_mut().zip(step).for_each(|(strength, part)| *strength += part / longest.max(1.0));
        if longest < 1e-10 {
            break;
        }
    }
    let mean = strengths.iter().sum::<f64>() / players as f64;
    let rating = |(strength, pull): (&f64, &Vec<f64>)| {
        let variance = |pairing: &Pairing| {
            let squares = points(pairing) - pairing.draws as f64 / 4.0;
            let leverage = pull[pairing.players[0]] - pull[pairing.players[1]];
            (squares - points(pairing) * points(pairing) / games(pairing)).max(0.0) * leverage * leverage
        };
        Estimate::normal(ELO * (strength - mean), ELO * pairings.iter().map(variance).sum::<f64>().sqrt())
    };
    strengths.iter().zip(&inverse).map(rating).collect()
}

/// Gauss-Jordan elimination in place. A positive definite matrix needs no pivoting.
fn inverted(mut matrix: Matrix) -> Matrix {
    for pivot in 0..matrix.len() {
        let mut row = std::mem::take(&mut matrix[pivot]);
        let scale = std::mem::replace(&mut row[pivot], 1.0);
        row.iter_mut().for_each(|cell| *cell /= scale);
        for other in matrix.iter_mut().filter(|other| !other.is_empty()) {
            let factor = std::mem::take(&mut other[pivot]);
            other.iter_mut().zip(&row).for_each(|(cell, part)| *cell -= factor * part);
        }
        matrix[pivot] = row;
    }
    matrix
}

#[cfg(test)]
mod tests {
    use super::*;
    use hexgym_env::{Rng, Seed};

    const TRUTH: [f64; 5] = [-300.0, -50.0, 0.0, 100.0, 250.0];

    fn round_robin(players: usize, mut results: impl FnMut(usize, usize) -> [u64; 3]) -> Vec<Pairing> {
        let pairs = (0..players).flat_map(|one| (0..one).map(move |other| [one, other]));
        let pairing = |players: [usize; 2]| {
            let [wins, draws, losses] = results(players[0], players[1]);
            Pairing { players, wins, draws, losses }
        };
        pairs.map(pairing).collect()
    }

    /// A fifth of the games at most are drawn, in a way that keeps the expected points.
    fn simulated(games: usize, rng: &mut Rng) -> Vec<Pairing> {
        round_robin(TRUTH.len(), |one, other| {
            let chance = 1.0 / (1.0 + 10f64.powf((TRUTH[other] - TRUTH[one]) / 400.0));
            let (half_draw, mut results) = (0.4 * chance * (1.0 - chance), [0; 3]);
            for _ in 0..games {
                let roll = rng.unit();
                results[usize::from(roll > chance - half_draw) + usize::from(roll > chance + half_draw)] += 1;
            }
            results
        })
    }

    #[test]
    fn known_strengths_are_recovered_and_the_intervals_cover_them_95_times_in_100() {
        let mut rng = Seed::new(1).rng();
        for (rating, truth) in ratings(5, &simulated(200_000, &mut rng)).iter().zip(TRUTH) {
            assert!((rating.value - truth).abs() < 2.0, "{rating:?}");
        }
        let fits = (0..1_000).flat_map(|_| ratings(5, &simulated(300, &mut rng)).into_iter().zip(TRUTH));
        let covered = fits.filter(|(rating, truth)| (rating.low..=rating.high).contains(truth)).count();
        assert!((4_675..=4_825).contains(&covered), "{covered} of 5,000");
    }

    #[test]
    fn the_order_of_players_and_games_does_not_matter() {
        let pairings = simulated(100, &mut Seed::new(2).rng());
        let turned = |pairing: &Pairing| Pairing {
            players: [4 - pairing.players[1], 4 - pairing.players[0]],
            wins: pairing.losses,
            draws: pairing.draws,
            losses: pairing.wins,
        };
        let backward = ratings(5, &pairings.iter().rev().map(turned).collect::<Vec<_>>());
        for (one, other) in ratings(5, &pairings).iter().zip(backward.iter().rev()) {
            assert!((one.value - other.value).abs() < 1e-7 && (one.low - other.low).abs() < 1e-7);
        }
    }

    #[test]
    fn perfect_records_stay_finite_and_in_order() {
        for (players, games) in [(2, 1), (2, 1_000_000_000), (30, 1_000), (30, 1_000_000_000)] {
            let fit = ratings(players, &round_robin(players, |_, _| [games, 0, 0]));
            assert!(fit.iter().all(|rating| rating.low.is_finite() && rating.low < rating.high));
            assert!(fit.windows(2).all(|pair| pair[0].value < pair[1].value), "{fit:?}");
        }
        // With the made-up game, 99 wins are 99.5 points to 0.5.
        let fit = ratings(2, &round_robin(2, |_, _| [99, 0, 0]));
        assert!((fit[1].value - fit[0].value - 400.0 * 199f64.log10()).abs() < 1e-6);
    }
}
