//! Solves a zero-sum matrix game: by its saddle point if it has one, and otherwise by the simplex method.
//!
//! The exact solver and minimax-Q each solve tens of millions of tiny games, so this reuses one dense tableau, where
//! a general library would build a sparse problem for each.

/// The smallest pivot, about the square root of `f64`'s precision. Ignoring a smaller entry causes less error than
/// dividing by it.
const LEAST_PIVOT: f64 = 1e-8;
/// How far the ratio test may overstep to reach a larger pivot.
const SLACK: f64 = 1e-9;
const LEAST_GAIN: f64 = 1e-11;

/// A matrix game solver, whose buffers are reused from one game to the next.
#[derive(Clone, Default)]
pub struct MatrixGame {
    /// The row player's equilibrium mixed strategy, followed by the column player's.
    pub strategies: Vec<f64>,
    tableau: Vec<f64>,
    /// For each row and then each column of the tableau, its variable's index in `strategies`.
    labels: Vec<usize>,
}

impl MatrixGame {
    /// Makes a solver that never allocates for games of up to `actions` actions per player.
    pub fn with_room(actions: usize) -> Self {
        let (strategies, labels) = (Vec::with_capacity(2 * actions), Vec::with_capacity(2 * actions));
        Self { strategies, tableau: Vec::with_capacity((actions + 1).pow(2)), labels }
    }

    /// Returns the game's value to the row player, and fills in `strategies`. `payoffs` is in row-major order.
    pub fn solve(&mut self, payoffs: &[f64], columns: usize) -> f64 {
        let rows = payoffs.len() / columns;
        let worst = |row: &[f64]| row.iter().copied().fold(f64::INFINITY, lower);
        let best = |column: usize| {
            payoffs[column..].iter().step_by(columns).copied().fold(f64::NEG_INFINITY, higher)
        };
        let (row, floor) = first_highest(payoffs.chunks_exact(columns).map(worst));
        let (column, ceiling) = first_highest((0..columns).map(|column| -best(column)));
        self.strategies.clear();
        self.strategies.resize(rows + columns, 0.0);
        if floor < -ceiling {
            return self.mix(payoffs, rows, columns);
        }
        (self.strategies[row], self.strategies[rows + column]) = (1.0, 1.0);
        floor
    }

    /// Solves a game with no saddle point. With the payoffs A rescaled to 1..=2, the column player maximises Σy
    /// subject to Ay ≤ 1.
    fn mix(&mut self, payoffs: &[f64], rows: usize, columns: usize) -> f64 {
        let least = payoffs.iter().copied().fold(f64::INFINITY, lower);
        let spread = payoffs.iter().copied().fold(f64::NEG_INFINITY, higher) - least;
        let (width, tableau) = (columns + 1, &mut self.tableau);
        tableau.clear();
        for row in payoffs.chunks_exact(columns) {
            tableau.extend(row.iter().map(|payoff| 1.0 + (payoff - least) / spread));
            tableau.push(1.0);
        }
        tableau.resize(rows * width + columns, -1.0);
        tableau.push(0.0);
        self.labels.clear();
        self.labels.extend(0..rows + columns);

        // Limit the pivots, because in theory the simplex method can cycle on a degenerate game.
        for _ in 0..50 * (rows + columns) {
            let (column, gain) = first_highest(tableau[rows * width..][..columns].iter().map(|cost| -cost));
            let Some(row) =
                leaving_row(&tableau[..rows * width], width, column).filter(|_| gain > LEAST_GAIN)
            else {
                break;
            };
            pivot(tableau, width, row, column);
            self.labels.swap(row, rows + column);
        }

        for (place, &label) in self.labels.iter().enumerate() {
            self.strategies[label] = match (place < rows, label < rows) {
                (true, false) => higher(tableau[place * width + columns], 0.0),
                (false, true) => higher(tableau[rows * width + place - rows], 0.0),
                _ => 0.0,
            };
        }
        let (own, other) = self.strategies.split_at_mut(rows);
        for strategy in [own, other] {
            let total: f64 = strategy.iter().sum();
            strategy.iter_mut().for_each(|chance| *chance /= total);
        }
        // The expected payoff of the two strategies has less rounding error than the tableau's objective.
        let (own, other) = self.strategies.split_at(rows);
        let earned = |row: &[f64]| row.iter().zip(other).map(|(payoff, chance)| payoff * chance).sum::<f64>();
        payoffs.chunks_exact(columns).zip(own).map(|(row, chance)| chance * earned(row)).sum()
    }
}

/// Among the rows that nearly tie in the ratio test, picks the one with the largest pivot (Harris, 1973).
fn leaving_row(constraints: &[f64], width: usize, column: usize) -> Option<usize> {
    let rows = || constraints.chunks_exact(width).map(|row| (row[column], higher(row[width - 1], 0.0)));
    let limits = rows().filter(|&(entry, _)| entry > LEAST_PIVOT).map(|(entry, room)| (room + SLACK) / entry);
    let limit = limits.fold(f64::INFINITY, lower);
    let (row, entry) =
        first_highest(rows().map(|(entry, room)| if room <= limit * entry { entry } else { 0.0 }));
    (entry > LEAST_PIVOT).then_some(row)
}

fn pivot(tableau: &mut [f64], width: usize, row: usize, column: usize) {
    let (before, rest) = tableau.split_at_mut(row * width);
    let (own, after) = rest.split_at_mut(width);
    own[width - 1] = higher(own[width - 1], 0.0);
    let inverse = 1.0 / std::mem::replace(&mut own[column], 1.0);
    own.iter_mut().for_each(|entry| *entry *= inverse);
    for other in before.chunks_exact_mut(width).chain(after.chunks_exact_mut(width)) {
        let factor = std::mem::take(&mut other[column]);
        other.iter_mut().zip(&*own).for_each(|(entry, own)| *entry -= factor * own);
    }
}

fn first_highest(values: impl Iterator<Item = f64>) -> (usize, f64) {
    values.enumerate().fold((0, f64::NEG_INFINITY), |best, next| if next.1 > best.1 { next } else { best })
}

/// Returns the larger number. It skips the NaN handling of `f64::max`, which makes it faster.
#[inline(always)]
pub(super) fn higher(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

fn lower(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[cfg(test)]
mod tests {
    use super::*;
    use hexgym_env::Seed;
    use microlp::{ComparisonOp, OptimizationDirection, Problem};

    /// Random games with many tied payoffs. The added noise breaks some ties by no more than a rounding error.
    fn games(count: usize, noises: &[f64]) -> impl Iterator<Item = (Vec<f64>, usize)> {
        let mut rng = Seed::new(4).rng();
        (0..count).map(move |case| {
            let most = if case % 500 == 0 { 64 } else { 8 };
            let (rows, columns, noise) =
                (1 + rng.below(most), 1 + rng.below(most), noises[rng.below(noises.len())]);
            ((0..rows * columns).map(|_| rng.below(3) as f64 - 1.0 + noise * rng.unit()).collect(), columns)
        })
    }

    #[test]
    fn each_strategy_guarantees_the_value() {
        let mut game = MatrixGame::default();
        for (payoffs, columns) in games(200_000, &[0.0, 1e-15, 1e-12, 1e-10, 1e-9, 1e-8, 1e-5, 1.0]) {
            let value = game.solve(&payoffs, columns);
            let (own, other) = game.strategies.split_at(payoffs.len() / columns);
            for column in 0..columns {
                let earned: f64 =
                    payoffs.chunks(columns).zip(own).map(|(row, chance)| row[column] * chance).sum();
                assert!(earned > value - 1e-7, "{earned} for {value} in {payoffs:?}");
            }
            for row in payoffs.chunks(columns) {
                let paid: f64 = row.iter().zip(other).map(|(payoff, chance)| payoff * chance).sum();
                assert!(paid < value + 1e-7, "{paid} for {value} in {payoffs:?}");
            }
        }
    }

    #[test]
    fn values_agree_with_a_general_solver() {
        for (payoffs, columns) in games(400, &[0.0, 1.0]) {
            let mut problem = Problem::new(OptimizationDirection::Maximize);
            let value = problem.add_var(1.0, (-2.0, 2.0));
            let chances: Vec<_> = payoffs.chunks(columns).map(|_| problem.add_var(0.0, (0.0, 1.0))).collect();
            problem.add_constraint(chances.iter().map(|&chance| (chance, 1.0)), ComparisonOp::Eq, 1.0);
            for column in 0..columns {
                let earned =
                    chances.iter().zip(payoffs.chunks(columns)).map(|(&chance, row)| (chance, row[column]));
                problem.add_constraint(earned.chain([(value, -1.0)]), ComparisonOp::Ge, 0.0);
            }
            let expected = problem.solve().unwrap().into_solution().unwrap().objective();
            assert!((MatrixGame::default().solve(&payoffs, columns) - expected).abs() < 1e-7);
        }
    }
}
