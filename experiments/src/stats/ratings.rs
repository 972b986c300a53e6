//! Bradley-Terry ratings on the Elo scale.

use super::{Estimate, Matrix, Z, inverted};

/// Rating points for each unit of log-odds, so that a lead of 400 is odds of ten to one.
const ELO: f64 = 400.0 / std::f64::consts::LN_10;
/// The prior: each player gets about this many imaginary games, half won, so a perfect record has a finite rating.
const PRIOR_GAMES: f64 = 2.0;
const MOST_STEPS: usize = 1_000;

/// The results of two players against each other, from the first player's side.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pairing {
    pub players: [usize; 2],
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
}

impl Pairing {
    /// The games, with `prior` imaginary ones.
    fn games(&self, prior: f64) -> f64 {
        (self.wins + self.draws + self.losses) as f64 + prior
    }

    /// The first player's points, with half of the imaginary games won.
    fn points(&self, prior: f64) -> f64 {
        self.wins as f64 + (self.draws as f64 + prior) / 2.0
    }
}

/// A pairing for every two players. `results(a, b)`, with `a > b`, gives the wins, draws and losses of `a` against `b`.
pub(crate) fn round_robin(players: usize, mut results: impl FnMut(usize, usize) -> [u64; 3]) -> Vec<Pairing> {
    let pairs = (0..players).flat_map(|one| (0..one).map(move |other| [one, other]));
    let pairing = |players: [usize; 2]| {
        let [wins, draws, losses] = results(players[0], players[1]);
        Pairing { players, wins, draws, losses }
    };
    pairs.map(pairing).collect()
}

/// A rating for each player, with a mean of 0. A draw is half a win. The pairings must join all players.
///
/// The confidence intervals use the observed variance of each pairing's games (a sandwich estimate), so draws narrow
/// them, and they do not assume that the model fits. They have the shape of a score interval, which reaches far upward
/// for a player who has hardly lost.
pub(crate) fn ratings(players: usize, pairings: &[Pairing]) -> Vec<Estimate> {
    let prior = PRIOR_GAMES / players as f64;
    let (games, points) =
        (|pairing: &Pairing| pairing.games(prior), |pairing: &Pairing| pairing.points(prior));
    let (strengths, inverse) = fit(players, pairings);
    let mean = strengths.iter().sum::<f64>() / players as f64;
    let rating = |(player, pull): (usize, &Vec<f64>)| {
        let variance = |pairing: &Pairing| {
            let squares = points(pairing) - pairing.draws as f64 / 4.0;
            let leverage = pull[pairing.players[0]] - pull[pairing.players[1]];
            (squares - points(pairing) * points(pairing) / games(pairing)).max(0.0) * leverage * leverage
        };
        let (reach, own_error) = reach(player, &strengths, pairings, prior);
        let (value, scale) =
            (ELO * (strengths[player] - mean), pairings.iter().map(variance).sum::<f64>().sqrt() / own_error);
        Estimate { value, low: value + ELO * scale * reach.low, high: value + ELO * scale * reach.high }
    };
    inverse.iter().enumerate().map(rating).collect()
}

/// The same ratings without their intervals, which take far longer.
pub(crate) fn point_ratings(players: usize, pairings: &[Pairing]) -> Vec<f64> {
    let (strengths, _) = fit(players, pairings);
    strengths.iter().map(|strength| ELO * (strength - super::mean(&strengths))).collect()
}

/// Each player's strength in log-odds, by Newton's method, and the inverse of the likelihood's curvature there.
fn fit(players: usize, pairings: &[Pairing]) -> (Vec<f64>, Matrix) {
    let prior = PRIOR_GAMES / players as f64;
    let (mut strengths, mut inverse) = (vec![0.0; players], Matrix::new());
    for _ in 0..MOST_STEPS {
        let mut slope = vec![0.0; players];
        // The games fix only differences in strength. Adding 1 to every entry pins the mean, so the matrix inverts.
        let mut curvature = vec![vec![1.0; players]; players];
        for pairing in pairings {
            let [one, other] = pairing.players;
            let chance = 1.0 / (1.0 + libm::exp(strengths[other] - strengths[one]));
            let (surprise, weight) = (
                pairing.points(prior) - pairing.games(prior) * chance,
                pairing.games(prior) * chance * (1.0 - chance),
            );
            for (player, opponent, sign) in [(one, other, 1.0), (other, one, -1.0)] {
                slope[player] += sign * surprise;
                curvature[player][player] += weight;
                curvature[player][opponent] -= weight;
            }
        }
        inverse = inverted(curvature);
        let step: Vec<f64> =
            inverse.iter().map(|row| row.iter().zip(&slope).map(|(a, b)| a * b).sum()).collect();
        // Newton's step can overshoot where a record is nearly perfect, so no strength moves by more than 1.
        let longest = step.iter().fold(0.0, |longest: f64, part| longest.max(part.abs()));
        strengths.iter_mut().zip(step).for_each(|(strength, part)| *strength += part / longest.max(1.0));
        if longest < 1e-10 {
            break;
        }
    }
    (strengths, inverse)
}

/// A score interval for the shift in one player's strength, with the others held fixed. Also returns the asymptotic
/// standard error of that strength without draws, which the caller needs to rescale the interval.
fn reach(player: usize, strengths: &[f64], pairings: &[Pairing], prior: f64) -> (Estimate, f64) {
    let (mut won, mut meetings) = (0.0, Vec::new());
    for pairing in pairings.iter().filter(|pairing| pairing.players.contains(&player)) {
        let is_first = pairing.players[0] == player;
        won += (if is_first { pairing.wins } else { pairing.losses }) as f64 + pairing.draws as f64 / 2.0;
        let lead = strengths[player] - strengths[pairing.players[usize::from(is_first)]];
        meetings.push(((pairing.wins + pairing.draws + pairing.losses) as f64, lead));
    }
    // The mean and variance of its points if it were stronger by `shift`, with `more` extra games in each pairing.
    let expected = |shift: f64, more: f64| {
        meetings.iter().fold([0.0; 2], |[mean, variance], (games, lead)| {
            let chance = 1.0 / (1.0 + libm::exp(-lead - shift));
            [mean + (games + more) * chance, variance + (games + more) * chance * (1.0 - chance)]
        })
    };
    // The continuity correction is half a point each way. The clamp to 0.25 from each extreme keeps the bounds finite.
    let games: f64 = meetings.iter().map(|(games, _)| games).sum();
    let [fewest, most] = [won - 0.5, won + 0.5].map(|points| points.max(0.25).min(games - 0.25));
    let is_plausible = |shift: f64| {
        let [mean, variance] = expected(shift, 0.0);
        (if shift < 0.0 { fewest - mean } else { mean - most }) <= Z * variance.sqrt()
    };
    (Estimate::inverting(0.0, [-30.0, 30.0], is_plausible), 1.0 / expected(0.0, prior)[1].sqrt())
}

#[cfg(test)]
mod tests {
    use super::*;
    use hexgym_env::{Rng, Seed};

    const TRUTH: [f64; 5] = [-300.0, -50.0, 0.0, 100.0, 250.0];

    /// Simulates a round robin. At most a fifth of the games are drawn, in a way that keeps the expected points.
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
        assert!((4_675..=4_875).contains(&covered), "{covered} of 5,000");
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
        // With the prior's one imaginary game, 99 wins are 99.5 points to 0.5.
        let fit = ratings(2, &round_robin(2, |_, _| [99, 0, 0]));
        assert!((fit[1].value - fit[0].value - 400.0 * 199f64.log10()).abs() < 1e-6);
    }
}
