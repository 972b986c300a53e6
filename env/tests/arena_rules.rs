//! The control zone, heavy flags and the senses that a scenario asks for, in battles small enough to follow by hand.

mod field;

use field::field;
use hexgym_env::Status;

const CONTROL: &str =
    "zones.middle = [[2, 0], [3, 0]]\ncontrol = 'middle'\nclock = 20\nsenses = ['objective']";

#[test]
fn a_team_scores_for_each_tick_that_it_alone_stands_in_the_control_zone() {
    // Red arrives at tick 2, and blue at tick 6.
    let mut battle = field(CONTROL, ".......", "man@1", "man@6");
    battle.until(4, &["go_to_objective"; 2]);
    assert_eq!(
        [(0, "score"), (1, "enemy_score"), (0, "objective.control"), (1, "objective.control")]
            .map(|(agent, name)| battle.sense(agent, name)),
        [2, 2, 1, -1]
    );
    battle.until(10, &["go_to_objective"; 2]);
    assert_eq!(["score", "enemy_score", "objective.control"].map(|name| battle.sense(0, name)), [4, 0, 0]);
    assert_eq!(battle.until(99, &[]).result(), (20, Status::Ended, &[1.0, -1.0][..]));
}

#[test]
fn a_score_is_reached_on_its_tick_even_while_nobody_is_due() {
    let mut battle = field(CONTROL, ".......", "post@2;objective = { kind = 'score', points = 7 }", "man@6");
    battle.until(3, &["wait", "shoot"]);
    assert_eq!(
        ["objective.progress", "objective.enemy_progress", "objective.kind"]
            .map(|name| battle.sense(1, name)),
        [0, 42, 0]
    );
    assert_eq!(
        battle.until(6, &["wait", "shoot"]).until(99, &["wait", "step_ahead"]).result(),
        (7, Status::Ended, &[1.0, -1.0][..])
    );
}

#[test]
fn a_heavy_flag_slows_each_move_of_its_carrier() {
    let head = "zones.home = [[0, 0]]\nitem = [{ kind = 'flag', name = 'f', at = [2, 0], ticks = 3 }]\nsenses = ['objective']";
    let mut battle =
        field(head, "......", "man@1;objective = { kind = 'flag', flag = 'f', zone = 'home' }", "post@5");
    battle.until(2, &["go_to_objective"]);
    assert_eq!(
        ["slowness", "objective.progress", "objective.kind"].map(|name| battle.sense(0, name)),
        [3, 50, 2]
    );
    assert_eq!(battle.until(99, &["go_to_objective"]).result(), (12, Status::Ended, &[1.0, -1.0][..]));
}

#[test]
fn the_terrain_is_sensed_from_each_factions_facing() {
    let battle = field("senses = ['terrain']", "..#... .^.c,. ......", "man@2,1", "man@5,1");
    let red = [
        ("ahead.cover", 50),
        ("ahead.slowness", 1),
        ("ahead2.blocked", 0),
        ("ahead_left.blocked", 0),
        ("back_left.blocked", 1),
        ("back.hp", -1),
        ("back2.blocked", 0),
        ("ahead_right2.blocked", 1),
    ];
    assert_eq!(red.map(|(name, _)| (name, battle.sense(0, name))), red);
    let blue =
        [("ahead.slowness", 2), ("ahead2.cover", 50), ("back.blocked", 1), ("ahead_ahead_left.blocked", 0)];
    assert_eq!(blue.map(|(name, _)| (name, battle.sense(1, name))), blue);
}

#[test]
fn the_bodies_of_those_in_sight_and_the_numbers_left_are_sensed() {
    let mut battle =
        field("senses = ['bodies', 'objective']", ".....#. .......", "man@1 post@0", "post@2 man@4 post@6");
    let bodies = ["foe.body", "foe2.body", "foe3.body", "ally.body", "ally2.body"];
    assert_eq!(bodies.map(|name| battle.sense(0, name)), [2, 1, 0, 2, 0]);
    battle.until(6, &["hit"]);
    assert_eq!(["allies_left", "foes_left", "foe.body"].map(|name| battle.sense(0, name)), [100, 66, 1]);
}
