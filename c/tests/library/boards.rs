//! Setting the board, against scenarios that start in the same position.

use super::*;
use hexgym_env::Seed;

const BODIES: [&str; 6] = ["soldier", "archer", "healer", "brute", "archer", "soldier"];

/// A game and an episode of three against three, who start in these cells of a map with a wall at 3, 1.
fn battle(cells: &[[i32; 2]]) -> (Handle, Handle) {
    let members = |first: usize| {
        let member = |unit: usize| format!("{{ body = '{}', at = {:?} }}", BODIES[unit], cells[unit]);
        (first..first + 3).map(member).collect::<Vec<_>>().join(", ")
    };
    let scenario = format!(
        "map.rows = ['.......', '...#...', '..c....', '.......']
        faction = [{{ name = 'a', facing = 'east', post = [0, 0], members = [{}] }}, {{ name = 'b', facing = 'west', post = [6, 3], members = [{}] }}]",
        members(0),
        members(3)
    );
    let files = files(Path::new(""), []);
    check(unsafe { hexgym_files_add(files, c"s.toml".as_ptr(), scenario.as_ptr().cast(), scenario.len()) });
    let game = load_game(files, "s.toml");
    (game, got(|out| unsafe { hexgym_episode_new(game, out) }))
}

fn set_board(episode: Handle, units: &[Unit]) -> Status {
    unsafe { hexgym_episode_set_board(episode, units.as_ptr(), units.len()) }
}

fn random_cells(seed: u64) -> Vec<[i32; 2]> {
    let mut rng = Seed::new(seed).rng();
    let mut open: Vec<[i32; 2]> =
        (0..28).map(|cell| [cell % 7, cell / 7]).filter(|cell| *cell != [3, 1]).collect();
    (0..6).map(|_| open.swap_remove(rng.below(open.len()))).collect()
}

#[test]
fn a_board_that_is_set_gives_the_senses_of_a_scenario_that_starts_so() {
    let (game, episode) = battle(&random_cells(0));
    let name = |sense: usize| {
        let mut name = [0; 80];
        check(unsafe { hexgym_game_name(game, 2, 0, sense as u32, name.as_mut_ptr(), name.len()) });
        unsafe { CStr::from_ptr(name.as_ptr()) }.to_str().unwrap().to_owned()
    };
    for seed in 1..60 {
        check(hexgym_episode_start(episode, seed, 0));
        // By then some are dead or busy, and the episode may be over.
        (0..seed).for_each(|_| _ = hexgym_episode_step(episode));
        let (fresh_game, fresh) = battle(&random_cells(seed));
        check(set_board(episode, &units(fresh)));
        assert_eq!((units(episode), due(episode), progress(episode).status), (units(fresh), due(fresh), 0));
        for agent in 0..6 {
            let ((set, legal), (started, same)) =
                (senses(game, episode, agent), senses(fresh_game, fresh, agent));
            let differing = (0..set.len()).filter(|&sense| set[sense] != started[sense]).map(name);
            // Where a combatant searches depends on what it has seen, its ammunition on what it has shot, and who commands
            // on who has died.
            let differing: Vec<_> = differing
                .filter(|name| {
                    !name.starts_with("objective") && !name.contains("ammunition") && name != "commander"
                })
                .collect();
            assert!(
                differing.is_empty() && (legal == same || BODIES[agent as usize] == "archer"),
                "{seed}: {differing:?}"
            );
        }
    }
}

#[test]
fn a_move_names_the_target_or_the_cell_that_the_next_step_then_has() {
    let (mut aimed, mut moved) = (0, 0);
    for seed in 0..60 {
        let (_, episode) = battle(&random_cells(seed));
        let (before, moves) = (units(episode), [0, 1, 2, 3, 4, 5].map(|agent| ask(episode, agent)));
        assert_eq!(ask(episode, 0), moves[0]);
        check(hexgym_episode_step(episode));
        for ((chosen, before), after) in moves.iter().zip(before).zip(units(episode)) {
            if after.target >= 0 {
                assert_eq!((chosen.target, chosen.skill as i32, chosen.x), (after.target, after.doing, -1));
                aimed += 1;
            } else if (after.x, after.y) != (before.x, before.y) {
                assert_eq!((chosen.x, chosen.y, chosen.target), (after.x, after.y, -1));
                moved += 1;
            }
        }
    }
    assert!(aimed > 20 && moved > 20, "{aimed} and {moved}");
}

#[test]
fn a_board_can_end_a_battle_and_open_it_again() {
    let (_, episode) = battle(&random_cells(0));
    let mut board = units(episode);
    board[..3].iter_mut().for_each(|unit| unit.hp = 0);
    check(set_board(episode, &board));
    assert_eq!(progress(episode), Progress { status: 1, tick: 0, winner: 1 });
    (board[0].hp, board[0].x, board[0].y) = (1, 3, 1);
    assert_eq!(set_board(episode, &board), Status::BadInput);
    (board[0].x, board[0].y) = (board[1].x, board[1].y);
    check(set_board(episode, &board));
    assert!(due(episode) == [0, 3, 4, 5] && units(episode)[0].hp == 1);
    check(hexgym_episode_run(episode));
    assert_eq!(progress(episode).winner, 1);
}

#[test]
fn shuffled_boards_play_on_in_games_with_leaders_flags_and_drawn_armies() {
    for name in ["skirmish-10v10", "arena-5v5", "arena-flag", "escort", "party-4v4", "skirmish-3v3+influence"]
    {
        let (game, mut rng) = (load_game(0, name), Seed::new(1).rng());
        let episode = got(|out| unsafe { hexgym_episode_new(game, out) });
        for number in 0..10 {
            check(hexgym_episode_start(episode, 0, number));
            let start = units(episode);
            for _ in 0..5 {
                (0..rng.below(40))
                    .for_each(|_| assert_ne!(hexgym_episode_step(episode), Status::Internal, "{name}"));
                let mut board = start.clone();
                board.iter_mut().for_each(|unit| {
                    unit.hp = rng.below(unit.hp as usize + 1) as i32 * i32::from(rng.below(4) > 0)
                });
                check(set_board(episode, &board));
                assert!(
                    units(episode)
                        .iter()
                        .zip(&board)
                        .all(|(now, set)| now.hp == set.hp && (now.present == 1) == (set.hp > 0)),
                    "{name}"
                );
            }
            check(hexgym_episode_run(episode));
        }
    }
}
