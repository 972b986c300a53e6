//! The audit of a game: whether its seats are even, its fights end, and winning takes senses and all of its actions.

use super::auditor::{Attempt, Auditor};
use super::folder::AuditFolder;
use super::skills::{self, SkillUse};
use super::{AuditFinding, AuditSettings, MatchResult};
use crate::base::{Error, Result, Session};
use hexgym_env::Game;
use hexgym_minds::Side;
use serde::Serialize;

const REFERENCE: &str = "veteran";
const IDLE: [&str; 2] = ["passive", "hider"];
/// The limits past which a figure is a finding: the value of a seat, and the shares of draws, of an idle mind's escapes
/// from defeat, of a blind mind's wins, and of an action's uses.
const MOST_BIAS: f64 = 0.1;
const MOST_DRAWS: f64 = 0.05;
const MOST_ESCAPES: f64 = 0.1;
const MOST_BLIND_WINS: f64 = 0.15;
const LEAST_USE: f64 = 0.002;

/// What [`audit_game`] found. It serialises to what `hexgym audit GAME --json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct GameAudit {
    /// The game's own name.
    pub game: String,
    /// The episodes that the audit's minds trained for in all.
    pub budget: u64,
    /// The matches of the first faction, and of its first enemy.
    pub seats: Vec<SeatCheck>,
    /// The use of each body's own actions by `veteran` and by the trained minds.
    pub actions: Vec<SkillUse>,
    /// The game's faults.
    pub findings: Vec<AuditFinding>,
    /// The audit's folder.
    pub out: String,
}

/// The results of several minds in one seat, each against `veteran`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SeatCheck {
    /// The faction's name.
    pub seat: String,
    /// The results of `veteran` itself.
    pub veteran: MatchResult,
    /// The results of a mind that PPO trained for this seat.
    pub trained: NamedResult,
    /// The results of the best mind that evolution found among those that read no sense.
    pub blind: NamedResult,
    /// The results of `passive` and, in a battle, of `hider`.
    pub idle: Vec<NamedResult>,
}

/// A mind and its results.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct NamedResult {
    /// The mind's name, or the path of its file.
    pub mind: String,
    /// Its results.
    #[serde(flatten)]
    pub result: MatchResult,
}

/// Looks for faults in a scenario or a duel, as `hexgym audit GAME` does.
pub fn audit_game(session: &Session, settings: &AuditSettings) -> Result<GameAudit> {
    session.run(|session| {
        if settings.seat.is_some() || !settings.against.is_empty() {
            return Err(Error::input(
                "a seat and further opponents are for the audit of a mind, and none is named",
            ));
        }
        let auditor = Auditor::new(session, settings)?;
        let (spec, veteran) = (auditor.game.spec(), auditor.load(REFERENCE)?);
        if !auditor.is_combat() {
            let game = &settings.game;
            return Err(Error::input(format!(
                "{game} is no battle or duel; name a mind to audit, or try `hexgym solve`"
            )));
        }
        let mut strong = vec![(auditor.lineup(0, &veteran, &veteran)?, None)];
        let (folder, mut seats) = (auditor.claim(None)?, Vec::new());
        for seat in [0].into_iter().chain(spec.enemy_of(0)) {
            let (check, trained) = check_seat(&auditor, &folder, seat, &veteran)?;
            strong.push((auditor.lineup(seat, &trained, &veteran)?, Some(seat)));
            seats.push(check);
        }
        let actions = skills::measure(&auditor, &strong)?;
        let (findings, out) = (findings(&seats, &actions), folder.path.display().to_string());
        let audit =
            GameAudit { game: spec.name.clone(), budget: auditor.budget, seats, actions, findings, out };
        folder.record(&audit)?;
        Ok(audit)
    })
}

/// Returns a seat's results, and the mind that PPO trained for it.
fn check_seat(
    auditor: &Auditor,
    folder: &AuditFolder,
    seat: usize,
    veteran: &Side,
) -> Result<(SeatCheck, Side)> {
    let name = &auditor.game.spec().factions[seat];
    let train = |method: &str, share, trainer| {
        auditor.train(folder, &Attempt { name: format!("{method}-{name}"), share, trainer }, seat, REFERENCE)
    };
    // Both searches give each body an order of preference among its actions. One edits an order that fights, and the
    // other starts from none.
    let edited = train(
        "blind-genetic",
        0.15,
        toml::toml! { kind = "genetic" start = "brawler" by_body = true senses = [] },
    )?;
    let fresh = train("blind-cma-es", 0.2, toml::toml! { kind = "cma-es" otherwise = "none" senses = [] })?;
    let blind = if edited.last.wins >= fresh.last.wins { edited } else { fresh };
    let trained = train("ppo", 0.15, toml::toml! { kind = "ppo" })?;

    let idle = IDLE.iter().filter_map(|name| auditor.load(name).ok());
    let idle: Vec<Side> = idle.filter(|mind| auditor.lineup(seat, mind, veteran).is_ok()).collect();
    auditor.session.begin("scoring", (3 + idle.len() as u64) * auditor.episodes);
    let play =
        |mind: &Side| Ok(NamedResult { mind: mind.0.clone(), result: auditor.play(seat, mind, veteran)? });
    let check = SeatCheck {
        seat: name.clone(),
        veteran: play(veteran)?.result,
        trained: play(&trained.side)?,
        blind: play(&blind.side)?,
        idle: idle.iter().map(play).collect::<Result<_>>()?,
    };
    Ok((check, trained.side))
}

fn findings(seats: &[SeatCheck], actions: &[SkillUse]) -> Vec<AuditFinding> {
    let mut findings = Vec::new();
    let mut add = |kind, message| findings.push(AuditFinding { kind, message });
    let mirror = &seats[0].veteran;
    if mirror.exceeds(mirror.draws, MOST_DRAWS) {
        add(
            "stalemate",
            format!("With veteran on every side, {} of episodes are drawn.", mirror.percent(mirror.draws)),
        );
    }
    for SeatCheck { seat, veteran, trained, blind, idle } in seats {
        if veteran.value_interval[0] > MOST_BIAS {
            let [wins, losses] = [veteran.wins, veteran.losses].map(|count| veteran.percent(count));
            add("seat_bias", format!("With veteran on every side, {seat} wins {wins} and loses {losses}."));
        }
        if trained.result.exceeds(trained.result.draws, MOST_DRAWS) {
            let draws = trained.result.percent(trained.result.draws);
            add("stalemate", format!("A trained mind as {seat} draws {draws} of its episodes with veteran."));
        }
        for NamedResult { mind, result } in
            idle.iter().filter(|idle| idle.result.exceeds(idle.result.wins + idle.result.draws, MOST_ESCAPES))
        {
            let [wins, draws] = [result.wins, result.draws].map(|count| result.percent(count));
            add(
                "hiding",
                format!(
                    "Without seeking a fight, {mind} as {seat} wins {wins} and draws {draws} against veteran."
                ),
            );
        }
        if blind.result.exceeds(blind.result.wins, MOST_BLIND_WINS) {
            let (wins, mind) = (blind.result.percent(blind.result.wins), &blind.mind);
            add("blind", format!("A mind that reads no sense wins {wins} as {seat} against veteran: {mind}"));
        }
    }
    for SkillUse { body, action, .. } in actions.iter().filter(|action| action.share < LEAST_USE) {
        add("unused_action", format!("Strong play hardly ever uses the {body}'s {action}."));
    }
    findings
}
