//! Confidence intervals for the sampling error over episodes.

use super::{Estimate, Z};
use hexgym_env::gym::Tally;

/// A proportion with Wilson's score interval and a continuity correction. Without the correction, the interval from ten
/// trials would cover a true proportion of 99% only 90% of the time.
pub(crate) fn share(times: u64, trials: u64) -> Estimate {
    wilson(times as f64, trials as f64)
}

/// The same for counts that are weighted, and so need not be whole.
pub(super) fn wilson(times: f64, trials: f64) -> Estimate {
    Estimate::inverting(times / trials, [0.0, 1.0], |share| {
        (times - trials * share).abs() - 0.5 <= Z * (trials * share * (1.0 - share)).sqrt()
    })
}

/// The mean reward. If it is wins minus losses, the interval is Tango's (1998) with a continuity correction, which
/// stays within ±1 and has a width even when all results are equal. Other rewards get Student's t interval.
pub(crate) fn value(tally: &Tally) -> Estimate {
    let [wins, losses, count] = [tally.wins, tally.losses, tally.episodes()].map(|count| count as f64);
    if tally.reward != wins - losses || tally.reward_squared != wins + losses {
        return Estimate::student(tally.value(), tally.standard_error(), count - 1.0);
    }
    Estimate::inverting(tally.value(), [-1.0, 1.0], |value| {
        // The maximum-likelihood probability of a loss, if `value` were the true value, is the root of a quadratic.
        let (linear, constant) =
            ((2.0 * count - wins + losses) * value - wins - losses, losses * value * (1.0 - value));
        let loss = ((linear * linear + 8.0 * count * constant).max(0.0).sqrt() - linear) / (4.0 * count);
        let variance = count * (2.0 * loss + value * (1.0 - value)).max(0.0);
        (wins - losses - count * value).abs() - 1.0 <= Z * variance.sqrt()
    })
}
