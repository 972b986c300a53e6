//! A tournament's ratings and payoff matrix.

use super::{Tournament, TournamentResult};
use crate::base::count;
use crate::figures::{Row, Section, Table, chart};
use crate::stats;
use crate::stats::{Estimate, Pairing};

impl Tournament {
    /// The results of each pair of minds, summed over all its seatings.
    pub(super) fn pairings(&self) -> Vec<Pairing> {
        let pairs =
            (0..self.terms.minds.len()).flat_map(|later| (0..later).map(move |earlier| [later, earlier]));
        let mut pairings: Vec<Pairing> =
            pairs.map(|players| Pairing { players, wins: 0, draws: 0, losses: 0 }).collect();
        for one in &self.matches {
            let pairing = &mut pairings[place(one.mind, one.opponent)];
            let [wins, losses] =
                if one.mind > one.opponent { [one.wins, one.losses] } else { [one.losses, one.wins] };
            (pairing.wins, pairing.draws, pairing.losses) =
                (pairing.wins + wins, pairing.draws + one.draws, pairing.losses + losses);
        }
        pairings
    }

    /// Each mind's index and rating, best first.
    pub fn ratings(&self) -> Vec<(usize, Estimate)> {
        let mut ratings: Vec<_> =
            stats::ratings(self.terms.minds.len(), &self.pairings()).into_iter().enumerate().collect();
        ratings.sort_by(|one, other| other.1.value.total_cmp(&one.1.value));
        ratings
    }

    pub fn result(&self) -> TournamentResult {
        let (terms, pairings, ratings) = (&self.terms, self.pairings(), self.ratings());
        let (minds, episodes) = (terms.minds.len(), count(terms.episodes));
        let mut about =
            format!("{minds} minds. Each pair played {episodes} episodes, shared evenly among the seats.");
        about.extend((!terms.changes.is_empty()).then(|| format!(" With {}.", terms.changes.join(", "))));
        let mut section = Section::new(format!("Tournament in {}", terms.game), about);
        let names: Vec<&str> = ratings.iter().map(|(mind, _)| terms.minds[*mind].as_str()).collect();
        // The wins, draws and losses of the mind ranked `row` against the mind ranked `column`.
        let record = |row: usize, column: usize| match [row, column].map(|rank| ratings[rank].0) {
            [one, other] if one == other => [0; 3],
            [one, other] => {
                let Pairing { wins, draws, losses, .. } = pairings[place(one, other)];
                if one > other { [wins, draws, losses] } else { [losses, draws, wins] }
            }
        };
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

/// The index, in the list that `pairings` returns, of the pairing of two different minds.
fn place(one: usize, other: usize) -> usize {
    one.max(other) * (one.max(other) - 1) / 2 + one.min(other)
}
