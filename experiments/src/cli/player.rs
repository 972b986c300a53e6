//! The person who plays at the terminal: what they are shown, and what they type.

use super::Context;
use crate::base::{Error, Result, columns};
use crate::watching::{Coach, Sighting, Step, Told, narrate};
use hexgym_env::input::unknown;
use hexgym_env::scene::Stage;
use hexgym_env::{Action, Agent, AnyGame, AnyState, Game, SenseKind, View};
use serde_json::json;
use std::collections::BTreeMap;
use std::io::{BufRead, IsTerminal, Read, Write};

const HELP: &str =
    "Type an action's name or number. Also: auto, senses, mute CATEGORY, unmute CATEGORY, help, quit.";
const LONGEST_LINE: u64 = 4096;

pub(super) struct Player<'a> {
    pub context: &'a Context<'a>,
    pub game: &'a AnyGame,
    /// The agent that they play, or with an army its first.
    pub agent: Agent,
    pub has_army: bool,
    /// A coach for each agent that they play.
    pub coaches: BTreeMap<Agent, Coach<'a>>,
    /// The events that they have seen since their last choice, in words.
    pub news: Vec<String>,
}

pub(super) enum Choice {
    Action(Action),
    /// The mind of their faction chooses this time.
    Automatic,
    Quit,
}

impl<'a> Player<'a> {
    fn coach(&mut self, agent: Agent) -> &mut Coach<'a> {
        self.coaches.get_mut(&agent).expect("each of the player's agents has a coach")
    }

    fn say(&self, text: &str) -> Result<()> {
        self.context.stream(&json!({"message": text}), text)
    }

    pub fn greet(&self, stage: Option<Stage>) -> Result<()> {
        let spec = self.game.spec();
        let (seat, mut aim) = (&spec.agents[self.agent], String::new());
        if let Some(stage) = stage {
            let objectives: Vec<String> = stage.objectives(seat.faction).map(|(words, _)| words).collect();
            aim = format!(" To win, {}.", objectives.join(", or "));
            let who = if self.has_army { "The unit that must choose is" } else { "You are" };
            aim.extend(
                seat.bodies()
                    .first()
                    .map(|_| format!(" {who} @, and ahead is {}.", stage.facing(seat.faction))),
            );
        }
        let role = if self.has_army {
            format!("command {}", spec.factions[seat.faction])
        } else {
            format!("play {}", seat.name)
        };
        self.say(&format!("You {role} in {}.{aim}\n{HELP}", spec.name))
    }

    /// The coaches' reviews of the game.
    pub fn review(&mut self) -> String {
        let mut reviews: Vec<(Agent, String)> =
            self.coaches.iter_mut().map(|(agent, coach)| (*agent, coach.review())).collect();
        reviews.dedup_by(|one, other| one.1 == other.1);
        let named = |(agent, review): &(Agent, String)| {
            format!("{}: {review}", Sighting::label(self.game, Agent::MAX, *agent))
        };
        if let [(_, only)] = &reviews[..] { only.clone() } else { reviews.iter().map(named).collect() }
    }

    /// Tells the coach and the player what happened in a step. The player sees an event if an agent in it was in sight
    /// just before or just after the step.
    pub fn witness(&mut self, step: &Step, [before, after]: [&Sighting; 2]) {
        self.coaches.values_mut().for_each(|coach| {
            coach.observe(before, step.choices.iter().map(|&(agent, action, _)| (agent, action)))
        });
        let seen = |agent: Agent| before.figures.contains_key(&agent) || after.figures.contains_key(&agent);
        let name = |agent| {
            if seen(agent) { after.name(self.game, self.agent, agent) } else { "someone".to_owned() }
        };
        for (tick, event) in
            step.events.iter().filter(|(_, event)| Sighting::can_show(self.game, self.agent, event))
        {
            let told = narrate(self.game.spec(), event, name)
                .filter(|told| seen(told.agent) || told.target.is_some_and(seen));
            self.news.extend(told.map(|Told { text, .. }| format!("  at {tick}: {text}\n")));
        }
    }

    /// Shows the position and reads the player's action for `agent`.
    pub fn choose(
        &mut self,
        agent: Agent,
        state: &AnyState,
        sighting: &Sighting,
        tick: u64,
    ) -> Result<Choice> {
        let game = self.game;
        let view = &game.view(state, agent);
        let (names, legal) = (&game.spec().role_of(agent).actions, view.legal());
        let (advice, board) =
            (self.coach(agent).advise(view, sighting), sighting.draw(self.game, agent, tick));
        let (coach, unit) = (&self.coaches[&agent], sighting.name(self.game, agent, agent));
        let aim = |action| sighting.aim(game, state, agent, action);
        let worth =
            |action| coach.worth(action).into_iter().chain(aim(action)).collect::<Vec<_>>().join("  ");
        let option = |action: Action| [(action + 1).to_string(), names[action].clone(), worth(action)];
        let options = columns(legal.iter().map(option));
        let json = json!({
            "tick": tick,
            "events": self.news,
            "board": board,
            "agent": self.game.spec().agents[agent].name,
            "advice": advice.iter().map(|[category, text]| json!({"category": category, "text": text})).collect::<Vec<_>>(),
            "actions": legal.iter().map(|action| json!({"number": action + 1, "name": names[action], "worth": coach.worth(action), "aim": aim(action)})).collect::<Vec<_>>(),
        });
        let advice: String =
            advice.iter().map(|[category, text]| format!("coach ({category}): {text}\n")).collect();
        let (news, whom) =
            (self.news.concat(), if self.has_army { format!(" for {unit}") } else { String::new() });
        self.context
            .stream(&json, &format!("\n{news}== tick {tick}\n{board}{advice}choose{whom}\n{options}"))?;
        self.news.clear();
        loop {
            let line = self.read_line(tick)?;
            let typed = |&action: &Action| {
                names[action].eq_ignore_ascii_case(&line) || line.parse() == Ok(action + 1)
            };
            if let Some(action) =
                legal.iter().find(|&action| names[action] == line).or_else(|| legal.iter().find(typed))
            {
                self.coach(agent).judge(tick, legal, action);
                return Ok(Choice::Action(action));
            }
            let answer = match line.to_lowercase().split_whitespace().collect::<Vec<_>>()[..] {
                ["quit" | "q" | "exit"] => return Ok(Choice::Quit),
                ["auto"] => return Ok(Choice::Automatic),
                [] | ["help" | "?"] => {
                    format!("{HELP}\nThe categories are {}.", self.coach(agent).categories().join(", "))
                }
                ["senses"] => self.senses(view),
                [switch @ ("mute" | "unmute"), _] => {
                    let category = line.split_whitespace().nth(1).unwrap_or_default();
                    self.coaches
                        .values_mut()
                        .try_for_each(|coach| coach.mute(category, switch == "mute"))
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
