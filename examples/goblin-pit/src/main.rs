//! A game with rules of its own, in which a trained mind plays the hero. It needs no trainer, threads or burn.
//!
//! `cargo run -p goblin-pit [MIND]`, where the mind is one for a soldier's duel, such as `out/seed-0`.

use hexgym_minds::env::input::{Folder, Result};
use hexgym_minds::env::{Mask, Mind, Rng, Role, Seed, Sense, SenseKind, Spec, View};
use hexgym_minds::{AnyMind, Minds};
use std::process::ExitCode;

const HP: i32 = 20;
const FP: i32 = 7;
const FIGHTS: u64 = 1000;

/// Each move's name, ticks, cost in fp and damage.
const MOVES: [(&str, i32, i32, i32); 7] = [
    ("jab", 1, 1, 1),
    ("slash", 3, 2, 4),
    ("smash", 4, 3, 7),
    ("bash", 3, 2, 1),
    ("parry", 2, 1, 0),
    ("brace", 3, 1, 0),
    ("rest", 4, 0, 0),
];
const SLASH: usize = 1;
const BASH: usize = 3;
const REST: usize = 6;

#[derive(Clone, Copy)]
struct Fighter {
    hp: i32,
    fp: i32,
    /// `None` with ticks left is a stun.
    doing: Option<usize>,
    ticks_left: i32,
}

impl Fighter {
    fn guards(self) -> bool {
        self.doing.is_some_and(|action| ["parry", "brace"].contains(&MOVES[action].0))
    }

    fn stunned(self) -> bool {
        self.doing.is_none() && self.ticks_left > 0
    }
}

/// The hero and the goblin.
struct Pit([Fighter; 2]);

/// A sense's name, the values that it takes, and how to read it.
type Reading = (&'static str, SenseKind, fn(Fighter, Fighter) -> i32);

/// A mind finds its senses by name, so their order is the game's own choice.
fn readings() -> Vec<Reading> {
    let names = |names: &[&str]| SenseKind::Category(names.iter().map(|&name| name.to_owned()).collect());
    let doings = [&MOVES.map(|(name, ..)| name)[..], &["(free)", "(stunned)"]].concat();
    vec![
        ("hp", SenseKind::Whole(0, HP), |hero, _| hero.hp),
        ("fp", SenseKind::Whole(0, FP), |hero, _| hero.fp),
        ("hp_percent", SenseKind::Whole(0, 100), |hero, _| 100 * hero.hp / HP),
        ("fp_percent", SenseKind::Whole(0, 100), |hero, _| 100 * hero.fp / FP),
        ("body", names(&["soldier"]), |_, _| 0),
        ("foe.hp", SenseKind::Whole(0, HP), |_, foe| foe.hp),
        ("foe.fp", SenseKind::Whole(0, FP), |_, foe| foe.fp),
        ("foe.hp_percent", SenseKind::Whole(0, 100), |_, foe| 100 * foe.hp / HP),
        ("foe.fp_percent", SenseKind::Whole(0, 100), |_, foe| 100 * foe.fp / FP),
        ("foe.body", names(&["soldier"]), |_, _| 0),
        ("foe.action", names(&doings), |_, foe| {
            foe.doing.unwrap_or(MOVES.len() + usize::from(foe.stunned())) as i32
        }),
        ("foe.ticks_left", SenseKind::Whole(0, 4), |_, foe| foe.ticks_left),
        ("foe.winding_up", SenseKind::Flag, |_, foe| (foe.doing.is_some() && !foe.guards()).into()),
        ("foe.guarding", SenseKind::Flag, |_, foe| foe.guards().into()),
        ("foe.stunned", SenseKind::Flag, |_, foe| foe.stunned().into()),
    ]
}

/// What the hero knows when it must choose.
struct HeroView<'a>(&'a Pit, &'a [Reading]);

impl View for HeroView<'_> {
    fn legal(&self) -> Mask {
        (0..MOVES.len())
            .fold(Mask::EMPTY, |legal, action| legal.with(action, MOVES[action].2 <= self.0.0[0].fp))
    }

    fn sense(&self, sense: usize) -> f32 {
        let Pit([hero, goblin]) = *self.0;
        self.1[sense].2(hero, goblin) as f32
    }
}

/// Whether the hero wins.
fn fight(mind: &mut AnyMind, readings: &[Reading], rng: &mut Rng) -> bool {
    let mut pit = Pit([Fighter { hp: HP, fp: FP, doing: None, ticks_left: 0 }; 2]);
    mind.reset();
    while pit.0.iter().all(|fighter| fighter.hp > 0) {
        let hero = (pit.0[0].ticks_left == 0).then(|| mind.act(&HeroView(&pit, readings), rng));
        let goblin =
            (pit.0[1].ticks_left == 0).then_some(if pit.0[1].fp >= MOVES[SLASH].2 { SLASH } else { REST });
        for (fighter, choice) in pit.0.iter_mut().zip([hero, goblin]) {
            if let Some(action) = choice {
                (fighter.doing, fighter.ticks_left, fighter.fp) =
                    (choice, MOVES[action].1, fighter.fp - MOVES[action].2);
            }
            fighter.ticks_left -= 1;
        }
        let before = pit.0;
        for (own, foe) in [(0, 1), (1, 0)].into_iter().filter(|&(own, _)| before[own].ticks_left == 0) {
            let Some(action) = before[own].doing else { continue };
            pit.0[own].doing = None;
            if action == REST {
                pit.0[own].fp = FP.min(before[own].fp + 4);
            } else if rng.unit() < if before[foe].guards() { 0.25 } else { 0.8 } {
                pit.0[foe].hp -= MOVES[action].3;
                if action == BASH {
                    (pit.0[foe].doing, pit.0[foe].ticks_left) = (None, 3);
                }
            }
        }
    }
    pit.0[0].hp > 0
}

fn wins(name: &str) -> Result<usize> {
    let readings = readings();
    let senses = readings.iter().map(|(name, kind, _)| Sense::new(name, kind.clone(), "")).collect();
    let role = Role::new("combatant", senses, MOVES.map(|(name, ..)| name.to_owned()).to_vec());
    // Binding checks, once, that this game has every sense and action that the mind uses.
    let mut mind = Minds::default()
        .load(name, &Folder::default(), None)?
        .bind(&Spec::new("goblin-pit", 1, &["hero"], role), 0)?;
    Ok((0..FIGHTS).filter(|&number| fight(&mut mind, &readings, &mut Seed::new(number).rng())).count())
}

fn main() -> ExitCode {
    let name = std::env::args().nth(1).unwrap_or("ppo-duel".to_owned());
    match wins(&name) {
        Ok(wins) => {
            println!("{name} beat the goblin in {wins} of {FIGHTS} fights");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

#[test]
fn the_trained_hero_wins_most_fights_and_a_random_one_few() {
    assert!(wins("ppo-duel").unwrap() > 700 && wins("random").unwrap() < 350);
    assert!(wins("ppo-3v3").unwrap_err().to_string().contains("sense `foe.distance`"));
}
