//! `hexgym watch`.

use super::Context;
use super::bodies::BodyChanges;
use crate::error::Result;
use hexgym_env::gym::Episode;
use hexgym_env::input::Folder;
use hexgym_env::{Event, Game, Mind, Outcome, Seed, Spec, Status};
use serde_json::json;
use std::io::IsTerminal;
use std::time::Duration;

/// Watch one episode as text, with the board and the reason for each choice
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hexgym watch skirmish-3v3 veteran brawler
  hexgym watch duel:soldier,brute veteran random --seed 3 --pause 0
  hexgym watch battle-50v50 veteran veteran --ticks 40 | less")]
pub(super) struct Watch {
    /// Such as skirmish-3v3 (see `hexgym list`)
    game: String,
    /// One for each faction, in order
    #[arg(required = true, value_name = "MIND")]
    minds: Vec<String>,
    /// The same seed plays the same episodes as in `eval`
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Which of that seed's episodes
    #[arg(long, value_name = "N", default_value_t = 0)]
    episode: u64,
    /// Show only the first N ticks, and then the result
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// Milliseconds between steps [default: 300 on a terminal, else 0]
    #[arg(long, value_name = "MS")]
    pause: Option<u64>,
    #[command(flatten)]
    bodies: BodyChanges,
}

impl Watch {
    pub fn run(&self, context: &Context) -> Result<()> {
        let (folder, registry) = (Folder::default(), context.registry);
        let game = self.bodies.load_game(context.registry, &self.game)?;
        let mut minds =
            registry.minds.lineup(&game, &registry.minds.load_sides(&game, &self.minds, &folder)?)?;
        let (spec, mut episode) = (game.spec(), Episode::new(&game));
        let pause =
            self.pause.unwrap_or(if std::io::stdout().is_terminal() && !context.json { 300 } else { 0 });
        episode.start(&game, Seed::new(self.seed).child(self.episode));
        while episode.running() {
            let (tick, mut choices, mut events) = (episode.position().clock, Vec::new(), Vec::new());
            let shown = self.ticks.is_none_or(|ticks| tick < ticks);
            let board = if shown { game.draw(episode.state()) } else { String::new() };
            episode.choose_all(&game, |agent, position, rng| {
                let view = game.view(&position.state, agent);
                let action = minds[agent].act(&view, rng);
                choices.push([
                    spec.agents[agent].name.clone(),
                    spec.role_of(agent).actions[action].clone(),
                    minds[agent].reason(&view),
                ]);
                action
            });
            episode.step(&game, &mut events);
            if shown {
                let events: Vec<(u32, String)> =
                    events.iter().filter_map(|(tick, event)| Some((*tick, narrate(spec, event)?))).collect();
                let json = json!({
                    "tick": tick,
                    "board": board,
                    "choices": choices.iter().map(|[agent, action, reason]| json!({"agent": agent, "action": action, "reason": reason})).collect::<Vec<_>>(),
                    "events": events.iter().map(|(tick, text)| json!({"tick": tick, "text": text})).collect::<Vec<_>>(),
                });
                let happened: String =
                    events.iter().map(|(tick, text)| format!("  at {tick}: {text}\n")).collect();
                context.print(
                    &json,
                    &format!("\n== tick {tick}\n{board}choices\n{}{happened}", super::text::columns(choices)),
                )?;
                std::thread::sleep(Duration::from_millis(pause));
            }
        }
        let (end, board) = (episode.position(), game.draw(episode.state()));
        let won = |(faction, _): &(usize, &String)| game.outcome(&end.state, *faction) == Outcome::Win;
        let winners: Vec<&str> =
            spec.factions.iter().enumerate().filter(won).map(|(_, name)| name.as_str()).collect();
        let result = match (&winners[..], end.status) {
            ([], Status::CutOff) => "cut off".to_owned(),
            ([], _) => "nobody wins".to_owned(),
            _ => format!("won by {}", winners.join(" and ")),
        };
        let json = json!({"tick": end.clock, "board": board, "winners": winners, "cut_off": end.status == Status::CutOff});
        context.print(&json, &format!("\n== tick {}: {result}\n{board}", end.clock))
    }
}

/// An event in words, unless the choices or the next board show it already.
fn narrate(spec: &Spec, event: &Event) -> Option<String> {
    let name = |agent: usize| &spec.agents[agent].name;
    let remarks = |remarks: &[(bool, &str)]| -> String {
        remarks.iter().filter(|(made, _)| *made).map(|(_, remark)| format!(", {remark}")).collect()
    };
    let (agent, did) = match *event {
        Event::Missed { agent, target, .. } => (agent, format!("misses {}", name(target))),
        Event::Struck { agent, target, damage, critical, blocked, stunned, .. } => {
            let remarks = remarks(&[(critical, "critical"), (blocked, "blocked"), (stunned, "stunning")]);
            (agent, format!("hits {} for {damage}{remarks}", name(target)))
        }
        Event::Rested { agent, fp, .. } => (agent, format!("regains {fp} fp")),
        Event::Healed { agent, target, hp, .. } => (agent, format!("heals {} by {hp}", name(target))),
        Event::Affected { agent, target, action, ticks, .. } => (
            agent,
            format!("puts {} under {} for {ticks}", name(target), spec.role_of(agent).actions[action]),
        ),
        Event::Died { agent, .. } => (agent, "dies".to_owned()),
        Event::OutOfReach { agent, target, .. } => (agent, format!("no longer reaches {}", name(target))),
        Event::Bumped { agent, .. } => (agent, "finds its cell taken".to_owned()),
        Event::Reloaded { agent, .. } => (agent, "reloads".to_owned()),
        Event::Harmed { agent, hp, .. } => (agent, format!("loses {hp} hp to the terrain")),
        Event::Took { agent, flag, .. } => {
            (agent, if flag { "picks up a flag" } else { "takes food" }.to_owned())
        }
        Event::Dropped { agent, .. } => (agent, "drops the flag".to_owned()),
        Event::Fled { agent, .. } => (agent, "flees the board".to_owned()),
        Event::Ordered { agent, altered, ignored, .. } => (
            agent,
            format!(
                "receives an order{}",
                remarks(&[(altered, "altered on the way"), (ignored, "and it is ignored")])
            ),
        ),
        Event::Promoted { agent, .. } => (agent, "takes command".to_owned()),
        _ => return None,
    };
    Some(format!("{} {did}", name(agent)))
}
