//! Every kind of mind makes the same choices through C as in Rust, in an episode and when it is fed senses.

use super::*;
use hexgym_env::gym::Episode;
use hexgym_env::input::Folder;
use hexgym_env::{Game, Mind, Outcome, Seed, games};
use hexgym_minds::Minds;

/// Each line has a game and a mind. The tests of the WebAssembly module play the same ones.
const CASES: &str = include_str!("../cases.txt");

#[test]
fn every_kind_of_mind_chooses_as_in_rust() {
    let least = std::env::var("HEXGYM_DECISIONS").map_or(1000, |count| count.parse().unwrap());
    CASES
        .lines()
        .map(|line| line.split_once(' ').unwrap())
        .for_each(|(game, mind)| compare(game, mind, least));
}

fn compare(game_name: &str, mind_name: &str, least: usize) {
    let root = in_project("");
    let folder = hexgym_env::input::Source::open(&root.join("Cargo.toml")).unwrap().folder().clone();
    let (game, registry) = (games::Games::default().load(game_name, &folder).unwrap(), Minds::default());
    let spec = game.spec();
    let mut sides = registry
        .load_sides(&game, &vec![&spec.roles[0].default_mind; spec.factions.len()], &Folder::default())
        .unwrap();
    sides[0].1 = registry.load(mind_name, &folder, Some(&game)).unwrap();
    let (mut minds, mut episode) = (registry.lineup(&game, &sides).unwrap(), Episode::new(&game));

    let (files, name) = (files(&root, folder.files_read().into_keys()), text(mind_name));
    let c_game = load_game(files, game_name);
    let c_episode = got(|out| unsafe { hexgym_episode_new(c_game, out) });
    check(unsafe { hexgym_episode_set_mind(c_episode, 0, files, name.as_ptr()) });
    let fed_mind = |agent: usize| {
        got(|out| unsafe { hexgym_mind_load(files, name.as_ptr(), c_game, agent as u32, out) })
    };
    let mut fed: Vec<_> = spec
        .members(0)
        .map(|agent| (agent, fed_mind(agent), minds[agent].clone(), Seed::new(0).rng()))
        .collect();

    let (mut decisions, mut number) = (0, 0);
    while decisions < least {
        number += 1;
        check(hexgym_episode_start(c_episode, 7, number));
        episode.start(&game, Seed::new(7).child(number));
        minds.iter_mut().for_each(Mind::reset);
        for (_, handle, twin, rng) in &mut fed {
            check(hexgym_mind_reset(*handle, number));
            twin.reset();
            *rng = Seed::new(number).rng();
        }
        while episode.running() {
            episode.choose_all(&game, |agent, position, rng| {
                let view = game.view(&position.state, agent);
                let action = minds[agent].act(&view, rng);
                assert_eq!(ask(c_episode, agent as u32).action, action as u32, "{mind_name} in {game_name}");
                if let Some((_, handle, twin, rng)) = fed.iter_mut().find(|(own, ..)| *own == agent) {
                    let (senses, legal) = senses(c_game, c_episode, agent as u32);
                    let chosen = got(|out| unsafe {
                        hexgym_mind_act(*handle, senses.as_ptr(), senses.len(), legal, out)
                    });
                    assert_eq!(
                        chosen,
                        twin.act(&view, rng) as u32,
                        "{mind_name}, fed the senses of {game_name}"
                    );
                    decisions += 1;
                }
                action
            });
            episode.step(&game, &mut ());
            check(hexgym_episode_step(c_episode));
        }
        let (stepped, has_won) = (progress(c_episode), game.outcome(episode.state(), 0) == Outcome::Win);
        assert!(
            stepped.status > 0
                && u64::from(stepped.tick) == episode.position().clock
                && (stepped.winner == 0) == has_won
        );
        check(hexgym_episode_start(c_episode, 7, number));
        check(hexgym_episode_run(c_episode));
        assert_eq!(progress(c_episode), stepped, "{mind_name} in {game_name}");
    }
}
