//! `hexgym watch`.

use super::Context;
use super::options::{BodyChanges, OneReplay};
use crate::base::{Error, Result, columns};
use crate::watching::{Recorder, Replay, narrate};
use hexgym_env::input::Source;
use hexgym_env::{AnyGame, Game, Seed};
use serde_json::json;
use std::io::IsTerminal;
use std::path::Path;
use std::time::Duration;

/// Watch one episode or a replay, as text or as a web page, with the reason for each choice
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hexgym watch skirmish-10v10 champion veteran --html battle.html
  hexgym watch duel:soldier,brute veteran random --seed 3 --save duel.json
  hexgym watch battle-50v50 veteran veteran --ticks 40 | less
  hexgym watch duel.json
  hexgym watch duel.json random veteran --from 12")]
pub(super) struct Watch {
    /// Such as skirmish-3v3 (see `hexgym list`), or a replay
    #[arg(value_name = "GAME|REPLAY")]
    game: String,
    /// One for each faction, in order. A replay needs none
    #[arg(value_name = "MIND")]
    minds: Vec<String>,
    /// The same seed plays the same episodes as in `eval` [default: 0]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Which of that seed's episodes [default: 0]
    #[arg(long, value_name = "N")]
    episode: Option<u64>,
    /// Play a replay up to this tick, and have the minds go on from there
    #[arg(long, value_name = "TICK", requires = "minds", conflicts_with_all = ["seed", "episode", "set"])]
    from: Option<u64>,
    /// Show only the first N ticks, and then the result
    #[arg(long, value_name = "N", conflicts_with = "html")]
    ticks: Option<u64>,
    /// Milliseconds between steps [default: 300 on a terminal, else 0]
    #[arg(long, value_name = "MS")]
    pause: Option<u64>,
    #[command(flatten)]
    outputs: OneReplay,
    #[command(flatten)]
    bodies: BodyChanges,
}

impl Watch {
    pub fn run(&self, context: &Context) -> Result<()> {
        self.outputs.check()?;
        let is_json = || Source::open(Path::new(&self.game)).is_ok_and(|file| file.text().starts_with('{'));
        let is_replay = self.game.ends_with(".json") || is_json();
        let (replay, game) =
            if is_replay || self.from.is_some() { self.recall(context)? } else { self.play(context)? };
        self.outputs.write(&replay, &game)?;
        let (end, mut json) = (&replay.end, json!(replay.end));
        let Some(page) = &self.outputs.html else {
            self.show_steps(context, &replay, &game)?;
            return context
                .print(&json, &format!("\n== tick {}: {}\n{}", end.tick, end.in_words(), end.board));
        };
        json["html"] = page.display().to_string().into();
        context
            .print(&json, &format!("{} at tick {}. The page is {}", end.in_words(), end.tick, page.display()))
    }

    fn play(&self, context: &Context) -> Result<(Replay, AnyGame)> {
        let (game_files, game) = self.bodies.load_game(context, &self.game)?;
        let seed = Seed::new(self.seed.unwrap_or(0)).child(self.episode.unwrap_or(0));
        let replay = Recorder::start(&game, &game_files, self.minds.clone(), seed)
            .play_out(&mut context.lineup(&game, &self.minds)?);
        Ok((replay, game))
    }

    /// Opens a replay. With `--from`, the given minds take over at that tick and play to the end.
    fn recall(&self, context: &Context) -> Result<(Replay, AnyGame)> {
        let (stored, game) = Replay::open(Path::new(&self.game), context.registry)?;
        let from = match self.from {
            _ if self.seed.or(self.episode).is_some() || !self.bodies.set.is_empty() => {
                return Err(Error::input(
                    "a replay has its own seed and bodies, so it takes no --seed, --episode or --set",
                ));
            }
            None if self.minds.is_empty() => return Ok((stored, game)),
            None => return Err(Error::input("say with --from at which tick these minds take over")),
            Some(from) if from > stored.end.tick => {
                return Err(Error::input(format!(
                    "--from is {from}, and the replay ends at tick {}",
                    stored.end.tick
                )));
            }
            Some(from) => from,
        };
        let (mut minds, mut recorder) =
            (context.lineup(&game, &self.minds)?, Recorder::again(&game, &stored));
        let earlier = stored.steps.iter().take_while(|step| step.tick < from);
        earlier.for_each(|step| _ = recorder.repeat(&stored, step));
        let mut replay = recorder.play_out(&mut minds);
        for (label, next) in replay.minds.iter_mut().zip(&self.minds) {
            *label += &format!(", then {next} from {from}");
        }
        Ok((replay, game))
    }

    fn show_steps(&self, context: &Context, replay: &Replay, game: &AnyGame) -> Result<()> {
        let (spec, mut recorder) = (game.spec(), Recorder::again(game, replay));
        let pause =
            self.pause.unwrap_or(if std::io::stdout().is_terminal() && !context.json { 300 } else { 0 });
        for step in replay.steps.iter().take_while(|step| self.ticks.is_none_or(|ticks| step.tick < ticks)) {
            let (tick, board) = (step.tick, game.draw(&recorder.position().state));
            recorder.repeat(replay, step);
            let choices = step.choices.iter().map(|&(agent, action, reason)| {
                (agent, &spec.role_of(agent).actions[action], &replay.reasons[reason])
            });
            let row = |(agent, action, reason): (_, &String, &String)| {
                [spec.shown_name(agent), action.clone(), reason.clone()]
            };
            let told = |(tick, event): &(u32, _)| {
                Some((*tick, narrate(spec, event, |agent| spec.shown_name(agent))?.text))
            };
            let events: Vec<(u32, String)> = step.events.iter().filter_map(told).collect();
            let json = json!({
                "tick": tick,
                "board": board,
                "choices": choices.clone().map(|(agent, action, reason)| json!({"agent": spec.agents[agent].name, "action": action, "reason": reason})).collect::<Vec<_>>(),
                "events": events.iter().map(|(tick, text)| json!({"tick": tick, "text": text})).collect::<Vec<_>>(),
            });
            let happened: String =
                events.iter().map(|(tick, text)| format!("  at {tick}: {text}\n")).collect();
            context.stream(
                &json,
                &format!("\n== tick {tick}\n{board}choices\n{}{happened}", columns(choices.map(row))),
            )?;
            std::thread::sleep(Duration::from_millis(pause));
        }
        Ok(())
    }
}
