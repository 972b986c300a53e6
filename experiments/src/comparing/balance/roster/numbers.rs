//! The search for a small change to bodies' numbers under which every body is picked, and none dominates.
//!
//! The sound rosters lie in a narrow window, with faults of changing kinds on both sides, so bisecting would jump over
//! it. The search walks outward in steps of about a tenth, and so finds the smallest change first.

use super::equilibrium::Equilibrium;
use super::field::Field;
use super::prices::{CONFIRMED, PLAYED, faults};
use super::{Mended, Roster, Solved, Tunable, armies, changed, changes_in};
use crate::base::{Error, Result};
use std::collections::BTreeSet;

/// The most steps in one direction, which multiply or divide a number by about four.
const MOST_STEPS: i32 = 15;
/// A direction is given up once it has made the faults this much worse.
const WORSE: f64 = 0.5;

/// The number that lies `steps` up or down from `from`.
fn stepped(tunable: &Tunable, from: i64, steps: i32) -> i64 {
    let change = (tunable.unit * (libm::pow(1.1, steps.into()) - 1.0)).round() as i64;
    // A number too small for a tenth to change it moves by ones.
    let change = if tunable.unit < 5.0 { steps.into() } else { change };
    (from + change).clamp(*tunable.bounds.start(), *tunable.bounds.end())
}

impl Roster<'_> {
    /// A change to a body changes its battles, so each try starts a new ladder.
    pub(super) fn mend_numbers(&self, tunables: &[Tunable], before: &Solved) -> Result<Mended> {
        let (start, most): (Vec<i64>, _) =
            (tunables.iter().map(|tunable| tunable.start).collect(), self.settings.most_matches());
        let (mut seen, mut best) =
            (BTreeSet::from([start.clone()]), (faults(&before.usage(), PLAYED), start));
        self.session.begin("numbers", most as u64);
        loop {
            let (fault, from) = best.clone();
            let mut directions: Vec<(usize, i32)> =
                (0..tunables.len()).flat_map(|index| [(index, -1), (index, 1)]).collect();
            for steps in 1..=MOST_STEPS {
                for (index, sign) in directions.clone() {
                    let mut numbers = from.clone();
                    numbers[index] = stepped(&tunables[index], from[index], sign * steps);
                    if seen.len() > most || !seen.insert(numbers.clone()) {
                        continue;
                    }
                    let found = self.faults_with(tunables, &numbers)?;
                    self.session.advance(1);
                    if found == 0.0 {
                        let mended = self.confirm(tunables, &numbers, seen.len() - 1)?;
                        if faults(&mended.solved.usage(), CONFIRMED) == 0.0 {
                            return Ok(mended);
                        }
                    }
                    directions.retain(|&other| other != (index, sign) || found < fault + WORSE);
                    if found < best.0 {
                        best = (found, numbers);
                    }
                }
            }
            // The other numbers may mend what is left from the best so far.
            if best.1 == from {
                return self.confirm(tunables, &from, seen.len() - 1);
            }
        }
    }

    fn field_with(&self, tunables: &[Tunable], numbers: &[i64]) -> Result<Field> {
        Field::new(&self.settings.subjects, &changed(self.file, &changes_in(tunables, numbers))?, self.budget)
    }

    /// The faults are infinite if the rules refuse the numbers.
    fn faults_with(&self, tunables: &[Tunable], numbers: &[i64]) -> Result<f64> {
        let field = match self.field_with(tunables, numbers) {
            Err(Error::Input(_)) => return Ok(f64::INFINITY),
            field => field?,
        };
        let prices = field.prices();
        let armies = armies::within(self.budget, &prices).expect("a field has checked its prices");
        let fault = |equilibrium: &Equilibrium| faults(&equilibrium.usage(&prices), PLAYED);
        Ok(fault(
            &self.ladder(&field, self.seed).solve_while(&armies, |equilibrium| fault(equilibrium) == 0.0)?,
        ))
    }

    fn confirm(&self, tunables: &[Tunable], numbers: &[i64], tries: usize) -> Result<Mended> {
        let field = self.field_with(tunables, numbers)?;
        let solved =
            self.solve(&field, &mut self.ladder(&field, self.seed.named("fresh").child(tries as u64)))?;
        Ok(Mended { changes: changes_in(tunables, numbers), solved, tries })
    }
}
