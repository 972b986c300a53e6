//! Scenarios small enough to follow by hand.
#![allow(dead_code)]

use hexgym_env::games::Battle;
use hexgym_env::gym::Episode;
use hexgym_env::input::{Folder, Node, Source};
use hexgym_env::{Event, Game, Seed, SenseKind, Status};

/// Every chance is certain. `post` never acts.
const BODIES: &str = "
[[body]]
name = 'man'
hp = 20
fp = 9
ammunition = 2
action = [
    { name = 'hit', kind = 'attack', ticks = 3, hit = 100, power = 5 },
    { name = 'shoot', kind = 'attack', ticks = 3, hit = 100, power = 4, range = 4, shots = 1 },
    { name = 'mend', kind = 'heal', ticks = 1, restores = 3, range = 1 },
    { name = 'reload', kind = 'reload', ticks = 1 },
    { name = 'walk', kind = 'move', ticks = 2 },
    { name = 'run', kind = 'move', ticks = 1, cost = 2 },
    { name = 'rest', kind = 'rest', ticks = 1, restores = 1 },
]
[[body]]
name = 'post'
hp = 10
fp = 1
";

pub struct Field {
    pub game: Battle,
    pub episode: Episode<<Battle as Game>::State>,
    pub events: Vec<(u32, Event)>,
}

/// `red` and `blue` are `body@x` or `body@x,y` for each member, then `;` and more keys for the faction.
pub fn field(head: &str, rows: &str, red: &str, blue: &str) -> Field {
    let faction = |name: &str, facing: &str, text: &str| {
        let (members, more) = text.split_once(';').unwrap_or((text, ""));
        let more = more.replace(';', "\n");
        let member = |member: &str| {
            let (body, at) = member.split_once('@').unwrap();
            let (at, extra) =
                at.split_once('/').map_or((at, String::new()), |(at, extra)| (at, format!(", {extra}")));
            format!("{{ body = '{body}', at = [{at}{}]{extra} }},", if at.contains(',') { "" } else { ",0" })
        };
        format!(
            "[[faction]]\nname = '{name}'\nfacing = '{facing}'\nmembers = [{}]\n{more}\n",
            members.split(' ').map(member).collect::<String>()
        )
    };
    let rows: Vec<&str> = rows.split(' ').collect();
    let text = format!(
        "map.rows = {rows:?}\n{head}\n{BODIES}{}{}",
        faction("red", "east", red),
        faction("blue", "west", blue)
    );
    let game = Battle::read(&Node::parse(Source::new("test", &text, Folder::default())).unwrap())
        .unwrap_or_else(|error| panic!("{error}"));
    let mut episode = Episode::new(&game);
    episode.start(&game, Seed::new(0));
    Field { game, episode, events: Vec::new() }
}

impl Field {
    /// Runs to `tick` or the end. Each agent takes its action of `plans` when that is legal, and else waits.
    pub fn until(&mut self, tick: u64, plans: &[&str]) -> &mut Self {
        let game = &self.game;
        while self.episode.running() && self.episode.position().clock < tick {
            self.episode.choose_all(game, |agent, position, _| {
                let names = plans.get(agent).into_iter().chain(&["wait", "keep", "rest"]);
                let mut actions = names.filter_map(|name| game.spec().role_of(agent).action(name));
                actions.find(|&action| game.legal(&position.state, agent).contains(action)).unwrap()
            });
            self.episode.step(game, &mut self.events);
        }
        self
    }

    pub fn sense(&self, agent: usize, name: &str) -> i32 {
        assert!(self.game.due(self.episode.state()).contains(&agent), "{agent} is not due");
        self.game.sense(self.episode.state(), agent, self.game.spec().role_of(agent).sense(name).unwrap())
            as i32
    }

    pub fn order(&self, agent: usize) -> &str {
        let role = self.game.spec().role_of(agent);
        let SenseKind::Category(names) = &role.senses[role.sense("order").unwrap()].kind else { panic!() };
        &names[self.sense(agent, "order") as usize]
    }

    pub fn can(&self, agent: usize, name: &str) -> bool {
        self.game
            .legal(self.episode.state(), agent)
            .contains(self.game.spec().role_of(agent).action(name).unwrap())
    }

    /// The ticks of the events whose description holds `text`.
    pub fn ticks_of(&self, text: &str) -> Vec<u32> {
        self.events
            .iter()
            .filter(|(_, event)| format!("{event:?}").contains(text))
            .map(|(tick, _)| *tick)
            .collect()
    }

    pub fn result(&self) -> (u64, Status, &[f32]) {
        (
            self.episode.position().clock,
            self.episode.position().status,
            self.game.rewards(self.episode.state()),
        )
    }
}
