//! The same battle under other kinds of play, since which side is stronger can depend on who plays.

use super::match_runner::MatchRunner;
use super::{Play, Verdict};
use crate::base::{Error, Result};
use hexgym_env::Seed;
use hexgym_env::input::Node;

/// The scripted minds that are asked: one that plays with care, and one that charges.
pub(super) const SCRIPTS: [&str; 2] = ["veteran", "brawler"];
pub(super) const TRAINER: &str = "ppo";
/// Each run of that trainer gets the episodes that make about this many decisions, of both sides.
const DECISIONS: u64 = 1_000_000;
const SEEDS: usize = 3;
/// Two values disagree if they are further apart than this, beyond sampling error.
const GAP: f64 = 0.3;

/// The verdict of each kind of play other than the runner's own, which gave `own`.
pub(super) fn ask(
    runner: MatchRunner,
    (game, file): (&str, &Node),
    own: &Verdict,
    seed: Seed,
) -> Result<Vec<(Play, Verdict)>> {
    let budget =
        (DECISIONS * own.tally.episodes() / own.tally.decisions.max(1)).clamp(100, 10_000) / 100 * 100;
    let trained = (!matches!(runner.play, Play::Trained { .. })).then(|| Play::Trained {
        kind: TRAINER.to_owned(),
        budget,
        seeds: SEEDS,
    });
    let mut opinions = Vec::new();
    for play in SCRIPTS
        .map(|name| Play::Mind(name.to_owned()))
        .into_iter()
        .chain(trained)
        .filter(|play| play != runner.play)
    {
        let episodes = if matches!(play, Play::Trained { .. }) {
            runner.episodes.div_ceil(SEEDS as u64)
        } else {
            runner.episodes
        };
        match (MatchRunner { play: &play, episodes, ..runner }).verdict(game, file, seed) {
            Ok(verdict) => opinions.push((play, verdict)),
            Err(Error::Input(cause)) if !runner.session.stop.requested() => {
                runner.warn([format!("there is no verdict for {}: {cause}", play.name())])
            }
            Err(error) => return Err(error),
        }
    }
    Ok(opinions)
}

/// A sentence on the two kinds of play that disagree most, or `None` if all agree.
pub(super) fn disagreement(opinions: &[(Play, Verdict)]) -> Option<String> {
    // An estimate with no interval has NaN bounds, which `min` and `max` ignore.
    let low = |verdict: &Verdict| verdict.value.value.min(verdict.value.low);
    let high = |verdict: &Verdict| verdict.value.value.max(verdict.value.high);
    let (under, least) = opinions.iter().min_by(|one, other| high(&one.1).total_cmp(&high(&other.1)))?;
    let (over, most) = opinions.iter().max_by(|one, other| low(&one.1).total_cmp(&low(&other.1)))?;
    (low(most) - high(least) > GAP).then(|| format!(
        "The verdicts disagree: {} scores {:+.2} under {} and {:+.2} under {}. The balance depends on who plays, so judge it by the minds that will.",
        least.sides[0], least.value.value, in_words(under), most.value.value, in_words(over)
    ))
}

fn in_words(play: &Play) -> String {
    if matches!(play, Play::Trained { .. }) { format!("minds {}", play.name()) } else { play.name() }
}
