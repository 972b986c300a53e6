//! Tests of properties that need access to a battle's private state.

use super::model::{NONE, Nearest};
use super::*;
use crate::simd::baseline;

use crate::combat::fighter::{Phase, percent};
use crate::games::{FILES, load};
use crate::gym::Episode;
use crate::{Rng, Seed};

/// Calls `check` on the states that random play reaches in every built-in scenario and on a narrow, crowded map.
fn at_random_states(mut check: impl FnMut(&Battle, &Rules, &BattleState, &mut Rng)) {
    let mut rng = Seed::new(4).rng();
    let (folder, side) = (tempfile::tempdir().unwrap(), "members = [{ body = 'archer', count = [5, 9] }]");
    let (lane, rows) = (folder.path().join("lane.toml"), "...\n".repeat(16));
    let factions = format!(
        "[[faction]]\nname = 'a'\nstart = 'all'\n{side}\n[[faction]]\nname = 'b'\nstart = 'all'\n{side}"
    );
    std::fs::write(&lane, format!("map.rows = '''{rows}'''\nzones.all = {{ x = [0, 2] }}\n{factions}"))
        .unwrap();
    let others = ["hold-the-hill+influence", lane.to_str().unwrap()];
    for game in FILES.iter().map(|(name, _)| *name).chain(others).map(|name| load(name).unwrap()) {
        let Some(battle) = game.downcast::<Battle>() else { continue };
        let mut episode = Episode::new(battle);
        for seed in 0..(40 / battle.variants[0].members.len() as u64).max(1) {
            episode.start(battle, Seed::new(seed));
            while episode.running() {
                check(battle, battle.rules(episode.state()), episode.state(), &mut rng);
                episode.choose_all(battle, |agent, position, rng| {
                    battle.legal(&position.state, agent).pick(rng)
                });
                episode.step(battle, &mut ());
            }
        }
    }
}

#[test]
fn the_books_always_balance() {
    at_random_states(|_, rules, state, _| {
        let on_board = || state.units.iter().enumerate().filter(|(_, unit)| unit.on_board);
        assert_eq!(state.occupants.iter().filter(|&&occupant| occupant != NONE).count(), on_board().count());
        for (agent, unit) in on_board() {
            let body = &rules.body_tables(agent).body;
            assert!(
                usize::from(state.occupants[unit.cell as usize]) == agent
                    && rules.board.admits(unit.cell, body.travel)
            );
            assert_eq!(
                state.teams[rules.members[agent].team].positions.members()[usize::from(unit.slot)],
                (unit.cell, agent as u16)
            );
            assert!(
                (1..=body.hp).contains(&unit.fighter.hp)
                    && unit.fighter.fp <= body.fp
                    && unit.ammunition <= body.ammunition
            );
            assert_eq!(u32::from(unit.hp_percent), percent(unit.fighter.hp, body.hp));
            assert_eq!(
                unit.fighter.phase == Phase::Free && !body.skills.is_empty(),
                state.due.contains(&agent)
            );
        }
        for (index, team) in state.teams.iter().enumerate() {
            let own = on_board().filter(|(agent, _)| rules.members[*agent].team == index);
            assert_eq!(team.hp, own.map(|(_, unit)| u64::from(unit.fighter.hp)).sum::<u64>());
        }
        for (index, squad) in state.squads.iter().enumerate() {
            assert_eq!(squad.size as usize, rules.squad_members(state, index).count());
            assert!(squad.commander.is_none() || squad.commander == rules.squad_members(state, index).next());
        }
    });
}

#[test]
fn both_ways_of_looking_find_the_same() {
    at_random_states(|_, rules, state, _| {
        let Some(&agent) = state.due.first().filter(|&&agent| rules.led_by(agent).is_none()) else { return };
        let gather = |found: [_; 2]| found.map(|side| (Nearest::<4>::gather(&side), side.neighbours()));
        assert_eq!(
            gather(rules.look_at_combatants(baseline(), state, agent)),
            gather(rules.look_at_cells(baseline(), state, agent))
        );
    });
}

#[test]
fn visible_stats_are_always_up_to_date() {
    at_random_states(|_, rules, state, _| {
        let mut afresh = state.clone();
        (0..state.units.len()).for_each(|agent| rules.refresh_visible(&mut afresh, agent));
        assert_eq!(afresh.visible_stats, state.visible_stats);
    });
}

/// Scrambles every combatant for which `hidden` holds: changes its hp, fp and phase, and tries to move it to
/// another hidden cell. Returns how many were scrambled.
fn scramble(
    rules: &Rules,
    state: &mut BattleState,
    rng: &mut Rng,
    hidden: impl Fn(Agent, u32) -> bool,
) -> usize {
    let cells: Vec<u32> = rules.board.cells().collect();
    let chosen: Vec<Agent> = (0..state.units.len())
        .filter(|&other| state.units[other].on_board && hidden(other, state.units[other].cell))
        .collect();
    for &other in &chosen {
        let (cell, unit) = (cells[rng.below(cells.len())], &mut state.units[other]);
        if hidden(other, cell) && state.occupants[cell as usize] == NONE {
            (state.occupants[unit.cell as usize], state.occupants[cell as usize]) = (NONE, other as u16);
            unit.cell = cell;
            state.teams[rules.members[other].team].positions.set(&rules.board, unit.slot, cell);
        }
        (unit.fighter.hp, unit.fighter.fp, unit.hp_percent, unit.blow) = (1, 0, 1, 99);
        (unit.fighter.phase, unit.fighter.until) =
            ([Phase::Stunned, Phase::WindingUp][rng.below(2)], state.now + 3);
        rules.refresh_visible(state, other);
    }
    chosen.len()
}

/// An agent's observation and mask.
fn received(battle: &Battle, state: &BattleState, agent: Agent) -> (Vec<f32>, Mask) {
    let mut observation = vec![0.0; battle.spec().role_of(agent).observation_size()];
    battle.observe(state, agent, &mut observation);
    (observation, battle.legal(state, agent))
}

#[test]
fn what_a_combatant_cannot_see_changes_nothing_that_it_receives_or_does() {
    let mut scrambled = 0;
    at_random_states(|battle, rules, state, rng| {
        let agent = state.due[rng.below(state.due.len())];
        if rules.led_by(agent).is_some() {
            return;
        }
        let mut worlds = [state.clone(), state.clone()];
        scrambled += scramble(rules, &mut worlds[1], rng, |_, cell| {
            rules.eye(agent).sees(state.units[agent].cell, cell).is_none()
        });
        let choice = rng.word();
        let [real, altered] = worlds.map(|mut world| {
            rules.perceive_alone(&mut world, agent);
            let received = received(battle, &world, agent);
            rules.declare(
                &mut world,
                agent,
                received.1.pick(&mut Seed::new(choice).rng()),
                &mut AnySink::new(&mut ()),
            );
            // Comparing the fighters also checks that the action takes the same time in both worlds.
            (received, world.units[agent].fighter, world.units[agent].target)
        });
        assert_eq!(real, altered);
    });
    assert!(scrambled > 10_000);
}

#[test]
fn a_leader_knows_foes_only_by_its_members_reports() {
    let mut scrambled = 0;
    at_random_states(|battle, rules, state, rng| {
        let Some((agent, faction)) = state.due.last().and_then(|&agent| Some((agent, rules.led_by(agent)?)))
        else {
            return;
        };
        let unseen = |cell| {
            rules.factions[faction]
                .members
                .clone()
                .all(|own| rules.eye(own).sees(state.units[own].cell, cell).is_none())
        };
        let mut worlds = [state.clone(), state.clone()];
        scrambled += scramble(rules, &mut worlds[1], rng, |other, cell| {
            rules.members[other].faction != faction && unseen(cell)
        });
        let [real, altered] = worlds.map(|mut world| {
            rules.brief_on_any_squad(&mut world, faction);
            received(battle, &world, agent)
        });
        assert_eq!(real, altered);
    });
    assert!(scrambled > 100);
}

#[test]
fn influence_is_the_sum_over_every_known_source_in_order() {
    let large = format!("{}/../benches/battle-500v500.toml+influence", env!("CARGO_MANIFEST_DIR"));
    for (name, steps) in [("three-way+influence", 200), ("battle-50v50+influence", 60), (&large, 2)] {
        let game = load(name).unwrap();
        let battle = game.downcast::<Battle>().unwrap();
        let rules = &battle.variants[0];
        let influence = rules.optional.as_ref().unwrap().influence.as_ref().unwrap();
        let mut episode = Episode::new(battle);
        episode.start(battle, Seed::new(1));
        for _ in 0..steps {
            let state = episode.state();
            for (faction, unit) in (0..rules.factions.len()).cycle().zip(&state.units) {
                let mut sums = vec![0.0f32; rules.team_hp.len()];
                let known = state.optional.maps[faction].sources().iter().zip(&rules.members);
                for (source, member) in known.filter(|(source, _)| source.strength > 0.0) {
                    let added =
                        source.strength * (1.0 / (1 + rules.board.distance(source.cell, unit.cell)) as f32);
                    sums[member.team] += if added < influence.threshold { 0.0 } else { added };
                }
                let own = std::mem::take(&mut sums[rules.factions[faction].team]);
                let reading = rules.reading(influence, state, faction, unit.cell);
                assert_eq!(reading.danger, sums.iter().sum::<f32>(), "{name}");
                sums.push(own);
                sums.sort_by(|a, b| b.total_cmp(a));
                assert_eq!(
                    reading.control,
                    if own == sums[0] { sums[0] - sums[1] } else { sums[1] - sums[0] },
                    "{name}"
                );
            }
            episode.choose_all(battle, |agent, at, rng| battle.legal(&at.state, agent).pick(rng));
            episode.step(battle, &mut ());
            if !episode.running() {
                break;
            }
        }
    }
}
