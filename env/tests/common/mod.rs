//! Bodies written inline, and a duel whose chance is scripted.
#![allow(dead_code)]

use hexgym_env::combat::Body;
use hexgym_env::games::{Duel, DuelState};
use hexgym_env::input::{Folder, Node, Result, Source};
use hexgym_env::{Chance, Die, Event, Game, Roll, SenseKind, Turn};
use std::collections::VecDeque;

pub fn read_body(text: &str) -> Result<Body> {
    Body::read(&Node::parse(Source::new("body.toml", text, Folder::default()))?)
}

/// A body with 20 hp and 10 fp unless `numbers` says otherwise. Besides `actions`, which are inline
/// tables without their braces, it has `wait` (1 tick) and `sleep` (50 ticks), rests of 1 fp.
pub fn body(numbers: &str, actions: &[&str]) -> Body {
    let mut text = format!("name = 'test'\n{}\n", numbers.replace(", ", "\n"));
    for (key, default) in [("hp", 20), ("fp", 10)] {
        if !text.contains(&format!("\n{key} =")) {
            text += &format!("{key} = {default}\n");
        }
    }
    let rests =
        ["name='wait', kind='rest', ticks=1, restores=1", "name='sleep', kind='rest', ticks=50, restores=1"];
    let actions: Vec<String> = actions.iter().chain(&rests).map(|action| format!("{{{action}}}")).collect();
    read_body(&format!("{text}action = [{}]", actions.join(","))).unwrap()
}

/// Answers each chance that is in doubt from a list, and notes the odds that it was asked about.
#[derive(Default)]
pub struct Script {
    answers: VecDeque<bool>,
    pub asked: Vec<(u32, u32)>,
    pub rolls: usize,
}

impl Chance for Script {
    fn roll(&mut self) -> Roll {
        self.rolls += 1;
        Roll::default()
    }

    fn happens(&mut self, _die: Die, times: u32, out_of: u32) -> bool {
        assert!(times <= out_of, "a chance of {times} in {out_of}");
        if times == 0 || times == out_of {
            return times > 0;
        }
        self.asked.push((times, out_of));
        self.answers.pop_front().expect("the script has an answer for this chance")
    }

    fn pick(&mut self, die: Die, count: u32) -> u32 {
        assert_eq!(count, 2);
        u32::from(!self.happens(die, 1, 2))
    }
}

/// For the order of a tick: the first side's wind-up completes first.
pub const FIRST: bool = true;
pub const SECOND: bool = false;

pub struct Bout {
    pub game: Duel,
    pub state: DuelState,
    pub script: Script,
    pub events: Vec<(u32, Event)>,
    pub turn: Turn,
    pub now: u32,
}

impl Bout {
    pub fn new(first: Body, second: Body) -> Self {
        Self::of(Duel::new(first, second))
    }

    pub fn of(game: Duel) -> Self {
        let (mut state, mut script) = (game.new_state(), Script::default());
        let turn = game.reset(&mut state, &mut script);
        Self { game, state, script, events: Vec::new(), turn, now: turn.ticks }
    }

    /// Declares for each side that is due, and `-` for one that is not. Every answer must be used.
    #[track_caller]
    pub fn step(&mut self, names: [&str; 2], answers: &[bool]) -> &mut Self {
        let due: Vec<usize> = (0..2).filter(|&side| names[side] != "-").collect();
        assert_eq!(self.game.due(&self.state), due, "who is due at tick {}", self.now);
        let actions = names.map(|name| self.game.spec().roles[0].action(name).unwrap_or(0));
        for side in due {
            assert!(self.legal(side).contains(&names[side]), "{} is not legal", names[side]);
        }
        self.script = Script { answers: answers.iter().copied().collect(), ..Script::default() };
        self.turn = self.game.step(&mut self.state, &actions, &mut self.script, &mut self.events);
        self.now += self.turn.ticks;
        assert!(self.script.answers.is_empty(), "answers were left over");
        self
    }

    pub fn sense(&self, side: usize, name: &str) -> u32 {
        self.game.sense(&self.state, side, self.game.spec().roles[0].sense(name).unwrap()) as u32
    }

    /// A side's hp and fp.
    pub fn points(&self, side: usize) -> (u32, u32) {
        (self.sense(side, "hp"), self.sense(side, "fp"))
    }

    /// What a side is doing and its ticks left, as its foe sees them.
    pub fn doing(&self, side: usize) -> (&str, u32) {
        let role = &self.game.spec().roles[0];
        let SenseKind::Category(names) = &role.senses[role.sense("foe.action").unwrap()].kind else {
            panic!()
        };
        (&names[self.sense(1 - side, "foe.action") as usize], self.sense(1 - side, "foe.ticks_left"))
    }

    pub fn legal(&self, side: usize) -> Vec<&str> {
        let names = &self.game.spec().roles[0].actions;
        self.game.legal(&self.state, side).iter().map(|action| names[action].as_str()).collect()
    }
}
