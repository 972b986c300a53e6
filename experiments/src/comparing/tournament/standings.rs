//! A tournament's ratings and payoff matrix.

use super::{Match, Tournament, TournamentResult};
use crate::base::count;
use crate::figures::{Cell, Row, Section, Table, chart};
use crate::stats::{self, Estimate, Jackknife};
use hexgym_env::gym::Tally;
use hexgym_trainers::parallel;

/// The wins, draws and losses of each mind against each other.
type Records = Vec<Vec<[u64; 3]>>;

fn payoff(record: [u64; 3]) -> f64 {
    let [wins, draws, losses] = record.map(|count| count as f64);
    (wins - losses) / (wins + draws + losses)
}

impl Tournament {
    /// The records, summed over the matches that `counts`.
    pub(super) fn records(&self, counts: impl Fn(&Match) -> bool) -> Records {
        let mut records = vec![vec![[0; 3]; self.terms.minds.len()]; self.terms.minds.len()];
        for one in self.matches.iter().filter(|one| counts(one)) {
            for (result, count) in [one.wins, one.draws, one.losses].into_iter().enumerate() {
                records[one.mind][one.opponent][result] += count;
                records[one.opponent][one.mind][2 - result] += count;
            }
        }
        records
    }

    /// The error that training seeds add to each mind's rating, and to each payoff.
    fn errors_of_seeds(&self) -> (Vec<Jackknife>, Vec<Vec<Jackknife>>) {
        let count = self.terms.minds.len();
        let mut ratings = vec![Jackknife::default(); count];
        let mut payoffs = vec![ratings.clone(); count];
        for mind in (0..count).filter(|&mind| self.terms.runs_of(mind) > 1) {
            let left_out = parallel::map(0..self.terms.runs_of(mind), |run| {
                let mut records = self.records(|one| {
                    ![(one.mind, one.runs[0]), (one.opponent, one.runs[1])].contains(&(mind, run))
                });
                let pairings = stats::round_robin(count, |one, other| records[one][other]);
                (stats::point_ratings(count, &pairings), records.swap_remove(mind))
            });
            for other in 0..count {
                ratings[other].add(&left_out.iter().map(|(ratings, _)| ratings[other]).collect::<Vec<_>>());
                let own: Vec<f64> = left_out.iter().map(|(_, records)| payoff(records[other])).collect();
                payoffs[mind][other].add(&own);
                payoffs[other][mind].add(&own);
            }
        }
        (ratings, payoffs)
    }

    /// Each mind's index and rating, best first.
    pub fn ratings(&self) -> Vec<(usize, Estimate)> {
        ranked(&self.records(|_| true), &self.errors_of_seeds().0)
    }

    /// The matches, with those of all the runs of two methods in one seat added up.
    pub fn totals(&self) -> Vec<Match> {
        let mut totals: Vec<Match> = Vec::new();
        for one in &self.matches {
            let is_of_the_pair = |total: &&mut Match| {
                [total.mind, total.opponent].iter().all(|mind| [one.mind, one.opponent].contains(mind))
            };
            let mut recent = totals.iter_mut().rev().take_while(is_of_the_pair);
            match recent.find(|total| total.mind == one.mind && total.seat == one.seat) {
                Some(total) => {
                    total.wins += one.wins;
                    total.draws += one.draws;
                    total.losses += one.losses;
                }
                None => totals.push(one.clone()),
            }
        }
        totals
    }

    pub fn result(&self) -> TournamentResult {
        let (terms, records, errors) = (&self.terms, self.records(|_| true), self.errors_of_seeds());
        let (ratings, has_runs) = (ranked(&records, &errors.0), !terms.runs.is_empty());
        let (minds, episodes) = (terms.minds.len(), count(terms.episodes));
        let mut about =
            format!("{minds} minds. Each pair played {episodes} episodes, shared evenly among the seats.");
        if has_runs {
            about += " A method's runs share its episodes, and the intervals cover its training seeds too.";
        }
        about.extend((!terms.changes.is_empty()).then(|| format!(" With {}.", terms.changes.join(", "))));
        let mut section = Section::new(format!("Tournament in {}", terms.game), about);
        let names: Vec<&str> = ratings.iter().map(|(mind, _)| terms.minds[*mind].as_str()).collect();
        // The wins, draws and losses of the mind ranked `row` against the mind ranked `column`.
        let record = |row: usize, column: usize| records[ratings[row].0][ratings[column].0];
        let payoff = |row, column| payoff(record(row, column));
        let interval = |row: usize, column: usize| {
            errors.1[ratings[row].0][ratings[column].0]
                .widen(over_episodes(record(row, column)))
                .within([-1.0, 1.0])
        };

        let mut table = Table::new(["rank", "mind", "rating", "low", "high", "wins", "draws", "losses"]);
        for (row, (_, rating)) in ratings.iter().enumerate() {
            let total =
                |result: usize| (0..names.len()).map(|column| record(row, column)[result]).sum::<u64>();
            table.add(Row::of([row + 1]).with(names[row]).estimate(*rating, 0).and([0, 1, 2].map(total)));
        }
        let caption = "Bradley-Terry ratings with 95% intervals. They average 0, a lead of 400 is odds of ten to one, and a draw is half a win.";
        section.table("ratings", "Ratings", caption, table);
        let (charted, shown) = chart::first_rows(&names);
        let rows: Vec<_> =
            charted.iter().zip(&ratings).map(|(name, (_, rating))| ((*name).to_owned(), *rating)).collect();
        let svg = chart::intervals("Ratings", "rating", &rows, None);
        section.figure("ratings", &format!("Each bar is a 95% interval.{shown}"), svg);

        let caption = "The row's share of wins minus its share of losses, against the column. \
                       A negative figure above the diagonal is an upset, which ratings cannot show.";
        section.figure("payoffs", &format!("{caption}{shown}"), chart::heat_map("Payoffs", charted, payoff));
        let cell = |row, column| match has_runs && row != column {
            true => Cell::Interval(interval(row, column), 2),
            false => Cell::Figure(payoff(row, column), 3),
        };
        let table = Table::matrix("mind", &names, cell);
        section.table("payoffs", "Payoffs of the row against the column", caption, table);
        if has_runs {
            let mut table = Table::new(["mind", "opponent", "payoff", "low", "high"]);
            stats::pairs(names.len()).for_each(|[row, column]| {
                table.add(Row::of([names[row], names[column]]).estimate(interval(row, column), 3))
            });
            section.table(
                "intervals",
                "The payoffs' intervals",
                "Each is a 95% interval over training seeds and episodes.",
                table,
            );
        }
        let caption = "The mind's results in that seat, with the opponent in every other.";
        section.table("matches", "Matches", caption, self.match_table());
        let ratings = ratings.iter().map(|&(mind, rating)| (terms.minds[mind].clone(), rating)).collect();
        TournamentResult { ratings, section }
    }

    fn match_table(&self) -> Table {
        let mut table = Table::new(["mind", "opponent", "seat", "wins", "draws", "losses"]);
        for one in self.totals() {
            let texts = [&self.terms.minds[one.mind], &self.terms.minds[one.opponent], &one.seat];
            table.add(Row::of(texts.map(String::as_str)).and([one.wins, one.draws, one.losses]));
        }
        table
    }
}

fn ranked(records: &Records, errors_of_seeds: &[Jackknife]) -> Vec<(usize, Estimate)> {
    let pairings = stats::round_robin(records.len(), |one, other| records[one][other]);
    let ratings = stats::ratings(records.len(), &pairings).into_iter().zip(errors_of_seeds);
    let mut ratings: Vec<_> = ratings.map(|(rating, error)| error.widen(rating)).enumerate().collect();
    ratings.sort_by(|one, other| other.1.value.total_cmp(&one.1.value));
    ratings
}

/// A record's payoff, with its interval over episodes.
fn over_episodes([wins, draws, losses]: [u64; 3]) -> Estimate {
    let mut tally = Tally::default();
    (tally.wins, tally.draws, tally.losses) = (wins, draws, losses);
    (tally.reward, tally.reward_squared) = (wins as f64 - losses as f64, (wins + losses) as f64);
    stats::value(&tally)
}
