//! `hexgym play`.

use super::options::{BodyChanges, OneReplay};
use super::player::{Choice, Player};
use super::{Context, warn};
use crate::base::{Error, Result};
use crate::watching::{Coach, End, Recorder, Sighting};
use hexgym_env::input::{Folder, Node, Source, unknown};
use hexgym_env::{Agent, AnyGame, Game, Mind, Outcome, Seed};
use hexgym_minds::Hints;
use serde_json::json;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// Take a seat yourself, with a coach
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hexgym play duel:soldier,soldier veteran --coach optimal
  hexgym play skirmish-3v3 brawler --mute enemy --html my-game.html
  hexgym play skirmish-10v10 veteran --seat leader
  hexgym play camp/scenario.toml veteran --army")]
pub(super) struct Play {
    /// Such as duel:soldier,brute (see `hexgym list`)
    game: String,
    /// One for each other faction, in order. With one for every faction, yours plays your allies
    #[arg(value_name = "MIND")]
    minds: Vec<String>,
    /// A combatant, a faction, or `leader` [default: the first]
    #[arg(long, value_name = "NAME")]
    seat: Option<String>,
    /// Command every combatant of that seat's faction, and see each unit's type
    #[arg(long)]
    army: bool,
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
        names[faction] = if spec.members(faction).count() == 1 || self.army {
            "you".to_owned()
        } else {
            format!("you, with {}", names[faction])
        };
        let is_yours = |other: &Agent| {
            let seat = &spec.agents[*other];
            if self.army { seat.role == 0 && !seat.offered.is_empty() } else { *other == agent }
        };
        let coach = |agent| Ok((agent, self.coach(context, &game, agent)?));
        let coaches: BTreeMap<_, _> =
            spec.members(faction).filter(is_yours).map(coach).collect::<Result<_>>()?;
        if self.army && spec.agents[agent].role > 0 {
            return Err(Error::input(
                "--army commands the combatants themselves; leave it out to play their leader",
            ));
        }
        let mut player =
            Player { context, game: &game, agent, has_army: self.army, coaches, news: Vec::new() };
        let mut recorder = Recorder::start(&game, &game_files, names, Seed::new(self.seed).child(0));
        let mut before = Sighting::of(&game, &recorder.position().state, agent, self.army);
        if !self.army
            && !spec.agents[agent].bodies().is_empty()
            && before.stage.is_some_and(|stage| stage.body(agent).is_none())
        {
            let name = &spec.agents[agent].name;
            return Err(Error::input(format!(
                "this episode's army is drawn without {name}; choose another --seat or --seed"
            )));
        }
        player.greet(before.stage)?;
        while recorder.running() {
            let (position, mut chosen) = (recorder.position(), BTreeMap::new());
            for &due in game
                .due(&position.state)
                .iter()
                .filter(|due| spec.agents[**due].faction == faction && is_yours(due))
            {
                match player.choose(due, &position.state, &before, position.clock)? {
                    Choice::Action(action) => _ = chosen.insert(due, action),
                    Choice::Automatic => {}
                    Choice::Quit => {
                        self.outputs
                            .is_wanted()
                            .then(|| warn("the game is not over, so nothing was written"));
                        return Ok(());
                    }
                }
            }
            recorder.step(|due, view, rng| match chosen.get(&due) {
                Some(&action) => (action, "your choice".to_owned()),
                None => (minds[due].act(view, rng), minds[due].reason(view)),
            });
            recorder.tell(&mut minds);
            let after = Sighting::of(&game, &recorder.position().state, agent, self.army);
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
        let (end, review) = (&replay.end, player.review());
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
