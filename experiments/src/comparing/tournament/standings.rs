//! A tournament's ratings and payoff matrix.

use super::{Tournament, TournamentResult};
use crate::base::count;
use crate::figures::{Row, Section, Table, chart};
use crate::stats;
use crate::stats::Estimate;

impl Tournament {
    /// The wins, draws and losses of each mind against each other, summed over all their seatings.
    pub(super) fn records(&self) -> Vec<Vec<[u64; 3]>> {
        let mut records = vec![vec![[0; 3]; self.terms.minds.len()]; self.terms.minds.len()];
        for one in &self.matches {
            for (result, count) in [one.wins, one.draws, one.losses].into_iter().enumerate() {
                records[one.mind][one.opponent][result] += count;
                records[one.opponent][one.mind][2 - result] += count;
            }
        }
        records
    }

    /// Each mind's index and rating, best first.
    pub fn ratings(&self) -> Vec<(usize, Estimate)> {
        let records = self.records();
        let pairings = stats::round_robin(records.len(), |one, other| records[one][other]);
        let mut ratings: Vec<_> = stats::ratings(records.len(), &pairings).into_iter().enumerate().collect();
        ratings.sort_by(|one, other| other.1.value.total_cmp(&one.1.value));
        ratings
    }

    pub fn result(&self) -> TournamentResult {
        let (terms, records, ratings) = (&self.terms, self.records(), self.ratings());
        let (minds, episodes) = (terms.minds.len(), count(terms.episodes));
        let mut about =
            format!("{minds} minds. Each pair played {episodes} episodes, shared evenly among the seats.");
        about.extend((!terms.changes.is_empty()).then(|| format!(" With {}.", terms.changes.join(", "))));
        let mut section = Section::new(format!("Tournament in {}", terms.game), about);
        let names: Vec<&str> = ratings.iter().map(|(mind, _)| terms.minds[*mind].as_str()).collect();
        // The wins, draws and losses of the mind ranked `row` against the mind ranked `column`.
        let record = |row: usize, column: usize| records[ratings[row].0][ratings[column].0];
        let payoff = |row, column| {
            let [wins, draws, losses] = record(row, column).map(|count| count as f64);
            (wins - losses) / (wins + draws + losses)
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
        let table = Table::matrix("mind", &names, payoff);
        section.table("payoffs", "Payoffs of the row against the column", caption, table);
        let caption = "The mind's results in that seat, with the opponent in every other.";
        section.table("matches", "Matches", caption, self.match_table());
        let ratings = ratings.iter().map(|&(mind, rating)| (terms.minds[mind].clone(), rating)).collect();
        TournamentResult { ratings, section }
    }

    fn match_table(&self) -> Table {
        let mut table = Table::new(["mind", "opponent", "seat", "wins", "draws", "losses"]);
        for one in &self.matches {
            let texts = [&self.terms.minds[one.mind], &self.terms.minds[one.opponent], &one.seat];
            table.add(Row::of(texts.map(String::as_str)).and([one.wins, one.draws, one.losses]));
        }
        table
    }
}
