//! `hexgym play`.

use super::options::{BodyChanges, OneReplay};
use super::{Context, warn};
use crate::base::{Error, Result, columns};
use crate::watching::{Coach, End, Recorder, Sighting, Step, Told, narrate};
use hexgym_env::input::{Folder, Node, Source, unknown};
use hexgym_env::scene::Stage;
use hexgym_env::{Action, Agent, AnyGame, Game, Mind, Outcome, Seed, SenseKind, View};
use hexgym_minds::Hints;
use serde_json::json;
use std::io::{BufRead, IsTerminal, Read, Write};
use std::path::PathBuf;

const HELP: &str =
    "Type an action's name or number. Also: senses, mute CATEGORY, unmute CATEGORY, help, quit.";
const LONGEST_LINE: u64 = 4096;

/// Take a seat yourself, with a coach
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hexgym play duel:soldier,soldier veteran --coach optimal
  hexgym play skirmish-3v3 brawler --mute enemy --html my-game.html
  hexgym play skirmish-10v10 veteran --seat leader")]
pub(super) struct Play {
    /// Such as duel:soldier,brute (see `hexgym list`)
    game: String,
    /// One for each other faction, in order. With one for every faction, yours plays your allies
    #[arg(value_name = "MIND")]
    minds: Vec<String>,
    /// A combatant, a faction, or `leader` [default: the first]
    #[arg(long, value_name = "NAME")]
    seat: Option<String>,
    /// The same seed and choices give the same game
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// A mind that says what each action is worth, and reviews your game
    #[arg(long, value_name = "MIND")]
    coach: Option<String>,
    /// A file of hints, in place of the built-in ones
    #[arg(long, value_name = "FILE")]
    hints: Option<PathBuf>,
    /// Switch off a category of advice, or `all`
    #[arg(long, value_name = "CATEGORY", value_delimiter = ',')]
    mute: Vec<String>,
    #[command(flatten)]
    outputs: OneReplay,
    #[command(flatten)]
    bodies: BodyChanges,
}

/// The person at the terminal.
struct Player<'a> {
    context: &'a Context<'a>,
    game: &'a AnyGame,
    agent: Agent,
    coach: Coach<'a>,
    /// The events that the player has seen since their last choice, in words.
    news: Vec<String>,
}

impl Play {
    pub fn run(&self, context: &Context) -> Result<()> {
        match self.play(context) {
            Err(Error::Output(cause)) if self.outputs.is_wanted() => {
                Err(Error::Failed(format!("cannot show the game, so nothing was written: {cause}")))
            }
            result => result,
        }
    }

    fn play(&self, context: &Context) -> Result<()> {
        self.outputs.check()?;
        let (game_files, game) = self.bodies.load_game(context, &self.game)?;
        let (spec, agent) = (game.spec(), self.seat(&game)?);
        let (faction, mut names) = (spec.agents[agent].faction, self.minds.clone());
        if names.len() + 1 == spec.factions.len() {
            names.insert(faction, spec.roles[0].default_mind.clone());
        } else if names.len() != spec.factions.len() {
            let others = spec.factions.len() - 1;
            return Err(Error::input(format!(
                "name a mind for each faction but yours: {} has {others}, not {}",
                spec.name,
                names.len()
            )));
        }
        let mut minds = context.lineup(&game, &names)?;
        names[faction] = if spec.members(faction).count() == 1 {
            "you".to_owned()
        } else {
            format!("you, with {}", names[faction])
        };
        let coach = self.coach(context, &game, agent)?;
        let mut player = Player { context, game: &game, agent, coach, news: Vec::new() };
        let mut recorder = Recorder::start(&game, &game_files, names, Seed::new(self.seed).child(0));
        let mut before = Sighting::of(&game, &recorder.position().state, agent);
        if !spec.agents[agent].bodies().is_empty()
            && before.stage.is_some_and(|stage| stage.body(agent).is_none())
        {
            let name = &spec.agents[agent].name;
            return Err(Error::input(format!(
                "this episode's army is drawn without {name}; choose another --seat or --seed"
            )));
        }
        player.greet(before.stage)?;
        while recorder.running() {
            let (position, mut chosen) = (recorder.position(), 0);
            if game.due(&position.state).contains(&agent) {
                let Some(action) =
                    player.choose(&game.view(&position.state, agent), &before, position.clock)?
                else {
                    self.outputs.is_wanted().then(|| warn("the game is not over, so nothing was written"));
                    return Ok(());
                };
                chosen = action;
            }
            recorder.step(|due, view, rng| {
                if due == agent {
                    (chosen, "your choice".to_owned())
                } else {
                    (minds[due].act(view, rng), minds[due].reason(view))
                }
            });
            recorder.tell(&mut minds);
            let after = Sighting::of(&game, &recorder.position().state, agent);
            player.witness(recorder.last_step(), [&before, &after]);
            before = after;
        }
        let outcome = game.outcome(&recorder.position().state, faction);
        let replay = recorder.finish();
        let written = self.outputs.write(&replay, &game);
        let result = match outcome {
            Outcome::Win => "win",
            Outcome::Draw => "draw",
            Outcome::Loss => "lose",
        };
        let (end, review) = (&replay.end, player.coach.review());
        let json = json!({"tick": end.tick, "events": player.news, "winners": end.winners, "cut_off": end.cut_off, "result": result, "review": review});
        let (news, ending, End { tick, board, .. }) = (player.news.concat(), end.in_words(), end);
        context
            .print(&json, &format!("\n{news}== tick {tick}: {ending}. You {result}.\n{board}\n{review}"))?;
        written
    }

    fn seat(&self, game: &AnyGame) -> Result<Agent> {
        let spec = game.spec();
        let acting = || (0..spec.agents.len()).filter(|&agent| !spec.agents[agent].offered.is_empty());
        let fits = |name: &str, agent: Agent| {
            let seat = &spec.agents[agent];
            let label = Sighting::label(game, Agent::MAX, agent);
            let names = [&seat.name, &spec.factions[seat.faction], &spec.roles[seat.role].name, &label];
            names.iter().any(|own| *own == name)
        };
        let found = acting().find(|&agent| self.seat.as_deref().is_none_or(|name| fits(name, agent)));
        let groups = spec.factions.iter().chain(spec.roles.iter().map(|role| &role.name));
        let known = || groups.chain(acting().map(|agent| &spec.agents[agent].name));
        Ok(found.ok_or_else(|| unknown("seat", self.seat.as_deref().unwrap_or_default(), known()))?)
    }

    fn coach<'a>(&self, context: &Context, game: &'a AnyGame, agent: Agent) -> Result<Coach<'a>> {
        let source = self.hints.as_deref().map_or_else(|| Ok(Hints::built_in()), Source::open)?;
        let hints = Hints::read(&Node::parse(source)?, game.spec(), agent)?;
        let judge = |name: &String| -> Result<_> {
            let blueprint = context.registry.minds.load(name, &Folder::default(), Some(game))?;
            Ok((name.clone(), blueprint.bind(game.spec(), agent).map_err(|error| error.about(name))?))
        };
        let mut coach = Coach::new(game, agent, hints, self.coach.as_ref().map(judge).transpose()?);
        self.mute.iter().try_for_each(|category| coach.mute(category, true))?;
        Ok(coach)
    }
}

impl Player<'_> {
    fn say(&self, text: &str) -> Result<()> {
        self.context.stream(&json!({"message": text}), text)
    }

    fn greet(&self, stage: Option<Stage>) -> Result<()> {
        let spec = self.game.spec();
        let (seat, mut aim) = (&spec.agents[self.agent], String::new());
        if let Some(stage) = stage {
            let objectives: Vec<String> = stage.objectives(seat.faction).map(|(words, _)| words).collect();
            aim = format!(" To win, {}.", objectives.join(", or "));
            aim.extend(
                seat.bodies()
                    .first()
                    .map(|_| format!(" You are @, and ahead is {}.", stage.facing(seat.faction))),
            );
        }
        self.say(&format!("You play {} in {}.{aim}\n{HELP}", seat.name, spec.name))
    }

    /// Tells the coach and the player what happened in a step. The player sees an event if an agent in it was in sight
    /// just before or just after the step.
    fn witness(&mut self, step: &Step, [before, after]: [&Sighting; 2]) {
        self.coach.observe(before, step.choices.iter().map(|&(agent, action, _)| (agent, action)));
        let seen = |agent: Agent| before.figures.contains_key(&agent) || after.figures.contains_key(&agent);
        let name = |agent| {
            if seen(agent) { Sighting::label(self.game, self.agent, agent) } else { "someone".to_owned() }
        };
        for (tick, event) in
            step.events.iter().filter(|(_, event)| Sighting::can_show(self.game, self.agent, event))
        {
            let told = narrate(self.game.spec(), event, name)
                .filter(|told| seen(told.agent) || told.target.is_some_and(seen));
            self.news.extend(told.map(|Told { text, .. }| format!("  at {tick}: {text}\n")));
        }
    }

    /// Shows the position and reads the player's action. Returns `None` if they quit.
    fn choose(&mut self, view: &dyn View, sighting: &Sighting, tick: u64) -> Result<Option<Action>> {
        let (names, legal) = (&self.game.spec().role_of(self.agent).actions, view.legal());
        let (advice, board) = (self.coach.advise(view, sighting), sighting.draw(self.game, self.agent, tick));
        let worth = |action| self.coach.worth(action).unwrap_or_default();
        let option = |action: Action| [(action + 1).to_string(), names[action].clone(), worth(action)];
        let options = columns(legal.iter().map(option));
        let json = json!({
            "tick": tick,
            "events": self.news,
            "board": board,
            "advice": advice.iter().map(|[category, text]| json!({"category": category, "text": text})).collect::<Vec<_>>(),
            "actions": legal.iter().map(|action| json!({"number": action + 1, "name": names[action], "worth": self.coach.worth(action)})).collect::<Vec<_>>(),
        });
        let advice: String =
            advice.iter().map(|[category, text]| format!("coach ({category}): {text}\n")).collect();
        let news = self.news.concat();
        self.context.stream(&json, &format!("\n{news}== tick {tick}\n{board}{advice}choose\n{options}"))?;
        self.news.clear();
        loop {
            let line = self.read_line(tick)?;
            let typed = |&action: &Action| {
                names[action].eq_ignore_ascii_case(&line) || line.parse() == Ok(action + 1)
            };
            if let Some(action) =
                legal.iter().find(|&action| names[action] == line).or_else(|| legal.iter().find(typed))
            {
                self.coach.judge(tick, legal, action);
                return Ok(Some(action));
            }
            let answer = match line.to_lowercase().split_whitespace().collect::<Vec<_>>()[..] {
                ["quit" | "q" | "exit"] => return Ok(None),
                [] | ["help" | "?"] => {
                    format!("{HELP}\nThe categories are {}.", self.coach.categories().join(", "))
                }
                ["senses"] => self.senses(view),
                [switch @ ("mute" | "unmute"), _] => {
                    let category = line.split_whitespace().nth(1).unwrap_or_default();
                    self.coach
                        .mute(category, switch == "mute")
                        .map_or_else(|error| error.to_string(), |()| format!("{switch}d {category}"))
                }
                _ if (0..names.len()).any(|action| typed(&action)) => {
                    format!("You cannot do `{line}` now. Choose again.")
                }
                _ => format!(
                    "{}. Choose again.",
                    unknown("action", &line, legal.iter().map(|action| &names[action]))
                ),
            };
            self.say(&answer)?;
        }
    }

    fn read_line(&self, tick: u64) -> Result<String> {
        if std::io::stdin().is_terminal() && !self.context.json {
            write!(std::io::stdout(), "> ").and_then(|()| std::io::stdout().flush())?;
        }
        let mut line = Vec::new();
        match std::io::stdin().lock().take(LONGEST_LINE).read_until(b'\n', &mut line) {
            Ok(0) => Err(Error::input(format!("the input ended at tick {tick}, before the game did"))),
            Ok(_) => Ok(String::from_utf8_lossy(&line).trim_start_matches('\u{feff}').trim().to_owned()),
            Err(cause) => Err(Error::Failed(format!("cannot read your choice: {cause}"))),
        }
    }

    fn senses(&self, view: &dyn View) -> String {
        columns(self.game.spec().role_of(self.agent).senses.iter().enumerate().map(|(index, sense)| {
            let value = match &sense.kind {
                SenseKind::Category(names) => names[view.sense(index) as usize].clone(),
                _ => view.sense(index).to_string(),
            };
            [sense.name.clone(), value, sense.about.clone()]
        }))
    }
}
