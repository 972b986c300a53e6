//! Each rule of time, bodies and blows, with scripted chance.

mod common;

use common::{Bout, FIRST, SECOND, body, read_body};
use hexgym_env::combat::Body;
use hexgym_env::{Game, Outcome, Status};

/// An attack named `hit` that is sure to land.
fn attack(numbers: &str) -> String {
    format!("name='hit', kind='attack', hit=100, {numbers}")
}

fn attacker(numbers: &str) -> Body {
    body("", &[&attack(numbers)])
}

fn guarder(body_numbers: &str, numbers: &str) -> Body {
    body(body_numbers, &[&format!("name='guard', kind='guard', {numbers}")])
}

fn idle() -> Body {
    body("", &[])
}

#[test]
fn all_start_free_and_full_at_tick_zero() {
    let bout = Bout::new(body("hp = 7, fp = 3", &[]), idle());
    assert_eq!((bout.now, bout.game.due(&bout.state)), (0, &[0, 1][..]));
    assert_eq!([bout.points(0), bout.points(1)], [(7, 3), (20, 10)]);
    assert_eq!([bout.doing(0), bout.doing(1)], [("(free)", 0); 2]);
}

#[test]
fn an_attack_strikes_after_its_ticks_and_empty_ticks_are_skipped() {
    let mut bout = Bout::new(attacker("ticks=7, power=3"), idle());
    bout.step(["hit", "wait"], &[]);
    assert_eq!((bout.now, bout.points(1).0, bout.doing(0)), (1, 20, ("hit", 6)));
    bout.step(["-", "sleep"], &[]);
    assert_eq!((bout.now, bout.points(1).0, bout.script.rolls), (7, 17, 2));
}

#[test]
fn a_step_takes_two_words_whatever_happens() {
    for (names, answers) in
        [(["hit", "hit"], &[FIRST][..]), (["wait", "sleep"], &[]), (["hit", "sleep"], &[])]
    {
        let mut bout = Bout::new(attacker("ticks=1"), attacker("ticks=1"));
        assert_eq!(bout.step(names, answers).script.rolls, 2);
    }
}

#[test]
fn rests_and_heals_regain_on_completion_up_to_the_maximum() {
    let mend =
        ["name='mend', kind='heal', ticks=2, restores=4", "name='nap', kind='rest', ticks=2, restores=4"];
    let mut bout = Bout::new(attacker("ticks=1, power=6, fatigue=6"), body("", &mend));
    bout.step(["hit", "mend"], &[]);
    assert_eq!(bout.points(1), (14, 4));
    assert_eq!(bout.step(["sleep", "-"], &[]).points(1), (18, 4));
    assert_eq!(bout.step(["-", "mend"], &[]).points(1), (20, 4));
    assert_eq!(bout.step(["-", "nap"], &[]).points(1), (20, 8));
    assert_eq!(bout.step(["-", "nap"], &[]).points(1), (20, 10));
}

#[test]
fn an_action_is_legal_when_it_can_be_paid_even_at_the_maximum() {
    let actions = [&attack("ticks=1, cost=6"), "name='mend', kind='heal', ticks=1, cost=4, restores=1"];
    let mut bout = Bout::new(body("", &actions), idle());
    assert_eq!(bout.legal(0), ["hit", "mend", "wait", "sleep"]);
    assert_eq!(bout.step(["hit", "sleep"], &[]).legal(0), ["mend", "wait", "sleep"]);
}

#[test]
fn at_no_fp_only_rests_are_legal_even_beside_free_actions() {
    let actions = [
        &attack("ticks=1, cost=10"),
        "name='poke', kind='attack', hit=0, ticks=1",
        "name='guard', kind='guard', ticks=1",
    ];
    assert_eq!(Bout::new(body("", &actions), idle()).step(["hit", "sleep"], &[]).legal(0), ["wait", "sleep"]);
}

#[test]
fn a_guard_pays_when_it_ends_and_every_other_action_when_declared() {
    let mut bout = Bout::new(guarder("", "ticks=3, cost=4"), idle());
    assert_eq!(bout.step(["guard", "wait"], &[]).points(0).1, 10);
    assert_eq!(bout.step(["-", "sleep"], &[]).points(0).1, 6);
    for kind in ["kind='attack', hit=0", "kind='heal', restores=1", "kind='rest', restores=1"] {
        let mut bout = Bout::new(body("", &[&format!("name='act', ticks=3, cost=4, {kind}")]), idle());
        assert_eq!(bout.step(["act", "wait"], &[]).points(0).1, 6);
    }
}

#[test]
fn a_guard_that_was_drained_pays_what_it_has() {
    let mut bout = Bout::new(guarder("", "ticks=3, cost=4"), attacker("ticks=1, fatigue=8"));
    assert_eq!(bout.step(["guard", "hit"], &[]).points(0).1, 2);
    assert_eq!(bout.step(["-", "sleep"], &[]).points(0).1, 0);
}

#[test]
fn a_broken_guard_pays_once() {
    let mut bout = Bout::new(guarder("", "ticks=9, cost=4"), attacker("ticks=1, stun=2"));
    bout.step(["guard", "hit"], &[]);
    assert_eq!((bout.points(0).1, bout.doing(0)), (6, ("(stunned)", 2)));
    assert_eq!(bout.step(["-", "sleep"], &[]).points(0).1, 6);
}

#[test]
fn a_stun_loses_a_wind_up_and_gives_nothing_back() {
    let mut bout = Bout::new(attacker("ticks=3, cost=4, power=5"), attacker("ticks=1, stun=2"));
    bout.step(["hit", "hit"], &[]).step(["-", "sleep"], &[]);
    assert_eq!((bout.now, bout.points(0).1, bout.points(1).0), (3, 6, 20));
}

#[test]
fn neither_damage_nor_running_out_of_fp_interrupts() {
    let drainer = || attacker("ticks=1, power=5, fatigue=99");
    let mut bout = Bout::new(attacker("ticks=3, power=2"), drainer());
    bout.step(["hit", "hit"], &[]);
    assert_eq!((bout.points(0), bout.doing(0)), ((15, 0), ("hit", 2)));
    assert_eq!(bout.step(["-", "sleep"], &[]).points(1).0, 18);
    assert_eq!(
        Bout::new(guarder("", "ticks=3"), drainer()).step(["guard", "hit"], &[]).doing(0),
        ("guard", 2)
    );
}

#[test]
fn wind_ups_due_together_complete_in_even_order_and_the_dead_do_not_strike() {
    for (order, winner) in [(FIRST, 0), (SECOND, 1)] {
        let mut bout = Bout::new(attacker("ticks=2, power=99"), attacker("ticks=2, power=99"));
        bout.step(["hit", "hit"], &[order]);
        assert_eq!((bout.turn.status, &bout.script.asked[..]), (Status::Ended, &[(1, 2)][..]));
        assert_eq!([bout.points(winner).0, bout.points(1 - winner).0], [20, 0]);
        assert_eq!(
            [winner, 1 - winner].map(|side| bout.game.outcome(&bout.state, side)),
            [Outcome::Win, Outcome::Loss]
        );
        assert_eq!([winner, 1 - winner].map(|side| bout.game.rewards(&bout.state)[side]), [1.0, -1.0]);
        assert!(bout.game.due(&bout.state).is_empty());
    }
}

#[test]
fn a_heal_due_with_a_killing_blow_saves_only_if_it_comes_first() {
    for (order, hp) in [(FIRST, 0), (SECOND, 6)] {
        let healer = body("", &["name='mend', kind='heal', ticks=2, restores=10"]);
        let mut bout = Bout::new(attacker("ticks=1, power=12"), healer);
        assert_eq!(bout.step(["hit", "mend"], &[]).step(["hit", "-"], &[order]).points(1).0, hp);
    }
}

#[test]
fn a_stun_earlier_in_the_tick_loses_the_wind_up_and_a_later_one_still_stuns() {
    for (order, hp_left) in [(FIRST, 20), (SECOND, 15)] {
        let mut bout = Bout::new(attacker("ticks=2, stun=3"), attacker("ticks=2, power=5"));
        bout.step(["hit", "hit"], &[order]);
        assert_eq!((bout.points(0).0, bout.doing(1)), (hp_left, ("(stunned)", 3)));
        assert_eq!(bout.game.due(&bout.state), [0]);
    }
}

#[test]
fn a_guard_protects_from_when_it_is_declared_through_its_last_tick() {
    for (ticks, hp_left) in [(1, 20), (2, 20), (3, 15)] {
        let mut bout = Bout::new(
            guarder("", "ticks=2, block=100, absorb=100"),
            attacker(&format!("ticks={ticks}, power=5")),
        );
        bout.step(["guard", "hit"], &[]);
        if ticks == 3 {
            bout.step(["sleep", "-"], &[]);
        }
        assert_eq!(bout.points(0).0, hp_left);
    }
}

#[test]
fn a_stunned_target_cannot_evade_through_the_last_tick_of_the_stun() {
    let mut bout = Bout::new(attacker("ticks=2, power=1, stun=2"), body("evasion = 30", &[]));
    assert_eq!(bout.step(["hit", "sleep"], &[true]).script.asked, [(7000, 10_000)]);
    assert_eq!(bout.step(["hit", "-"], &[]).points(1).0, 18);
}

#[test]
fn those_due_together_do_not_see_each_others_choice() {
    let mut bout = Bout::new(guarder("", "ticks=1"), attacker("ticks=1"));
    bout.step(["guard", "hit"], &[]);
    assert_eq!(bout.game.due(&bout.state), [0, 1]);
    assert_eq!([bout.doing(0), bout.doing(1)], [("(free)", 0); 2]);
}

#[test]
fn the_chance_to_land_is_hit_times_what_evasion_and_dodge_leave_unrounded() {
    let swing =
        || body("", &["name='hit', kind='attack', ticks=1, hit=33, power=5, fatigue=5, stun=5, critical=50"]);
    let mut bout = Bout::new(swing(), guarder("evasion = 7", "ticks=2, dodge=20"));
    bout.step(["hit", "guard"], &[false]);
    assert_eq!(bout.script.asked, [(33 * 73, 10_000)]);
    assert_eq!((bout.points(1), bout.doing(1)), ((20, 10), ("guard", 1)), "a miss does nothing");
    bout.step(["wait", "-"], &[]).step(["hit", "sleep"], &[false]);
    assert_eq!(bout.script.asked, [(33 * 93, 10_000)], "dodge ends with the guard");

    let mut bout = Bout::new(swing(), guarder("evasion = 70", "ticks=2, dodge=70"));
    assert_eq!(bout.step(["hit", "guard"], &[]).points(1), (20, 10), "evasion stops at 100");
}

#[test]
fn damage_is_attack_plus_power_plus_critical_power_less_armour() {
    for (armour, critical, damage) in
        [(1, false, 4), (1, true, 11), (6, false, 0), (6, true, 6), (13, true, 0)]
    {
        let striker = body("attack = 2", &[&attack("ticks=1, power=3, critical=15, critical_power=7")]);
        let mut bout = Bout::new(striker, body(&format!("armour = {armour}"), &[]));
        bout.step(["hit", "sleep"], &[critical]);
        assert_eq!((bout.points(1).0, &bout.script.asked[..]), (20 - damage, &[(15, 100)][..]));
    }
}

#[test]
fn only_a_guarding_target_blocks_with_its_own_skill_plus_the_guards() {
    for (own, guard, asked) in [(10, 55, &[(65, 100)][..]), (10, 0, &[(10, 100)]), (60, 60, &[])] {
        let target = guarder(&format!("block = {own}"), &format!("ticks=2, block={guard}, absorb=100"));
        let mut bout = Bout::new(attacker("ticks=1, power=5"), target);
        bout.step(["hit", "guard"], &vec![true; asked.len()]);
        assert_eq!((bout.points(1).0, &bout.script.asked[..]), (20, asked));
        assert_eq!(bout.step(["wait", "-"], &[]).step(["hit", "sleep"], &[]).points(1).0, 15);
    }
}

#[test]
fn a_block_rounds_damage_and_fatigue_down_cancels_the_stun_and_keeps_the_guard() {
    let fight = || {
        Bout::new(
            attacker("ticks=1, power=7, fatigue=4, stun=3"),
            guarder("", "ticks=5, block=50, absorb=60"),
        )
    };
    let (mut blocked, mut unblocked) = (fight(), fight());
    blocked.step(["hit", "guard"], &[true]);
    assert_eq!((blocked.points(1), blocked.doing(1)), ((18, 9), ("guard", 4)));
    unblocked.step(["hit", "guard"], &[false]);
    assert_eq!((unblocked.points(1), unblocked.doing(1)), ((13, 6), ("(stunned)", 3)));
}

#[test]
fn fatigue_and_stun_apply_at_no_damage_and_fp_stops_at_zero() {
    let mut bout = Bout::new(attacker("ticks=1, fatigue=15, stun=2"), body("armour = 9", &[]));
    bout.step(["hit", "sleep"], &[]);
    assert_eq!((bout.points(1), bout.doing(1)), ((20, 0), ("(stunned)", 2)));
}

#[test]
fn a_stun_lasts_to_the_later_of_its_two_ends() {
    let stunner =
        body("", &[&attack("ticks=1, stun=7"), "name='tap', kind='attack', ticks=1, hit=100, stun=1"]);
    let mut bout = Bout::new(stunner, idle());
    assert_eq!(bout.step(["hit", "sleep"], &[]).step(["tap", "-"], &[]).doing(1), ("(stunned)", 6));
    assert_eq!(bout.step(["hit", "-"], &[]).doing(1), ("(stunned)", 7));
}

#[test]
fn each_sees_the_others_points_and_action() {
    let mut bout = Bout::new(attacker("ticks=1, cost=3, power=4, fatigue=1"), guarder("", "ticks=4"));
    bout.step(["hit", "guard"], &[]);
    let names =
        ["hp", "fp", "foe.hp", "foe.fp", "foe.hp_percent", "fp_percent", "foe.guarding", "foe.winding_up"];
    assert_eq!(names.map(|name| bout.sense(0, name)), [20, 7, 16, 9, 80, 70, 1, 0]);
    assert_eq!(bout.doing(1), ("guard", 3));
}

#[test]
fn tick_2000_runs_and_then_the_duel_is_cut_off_as_a_draw() {
    for (numbers, status, hp) in [
        ("ticks=2000, power=20", Status::Ended, 0),
        ("ticks=2000, power=5", Status::CutOff, 15),
        ("ticks=2001, power=20", Status::CutOff, 20),
    ] {
        let mut bout = Bout::new(attacker(numbers), guarder("", "ticks=5000"));
        bout.step(["hit", "guard"], &[]);
        assert_eq!((bout.now, bout.turn.status, bout.points(1).0), (2000, status, hp));
        assert_eq!(bout.game.outcome(&bout.state, 0) == Outcome::Draw, status == Status::CutOff);
    }
}

#[test]
fn a_body_with_no_actions_is_never_due() {
    let dummy = || read_body("name = 'dummy'\nhp = 10\nfp = 1").unwrap();
    let mut bout = Bout::new(attacker("ticks=3, power=5, stun=1"), dummy());
    bout.step(["hit", "-"], &[]).step(["hit", "-"], &[]);
    assert_eq!((bout.now, bout.turn.status), (6, Status::Ended));
    assert_eq!(Bout::new(dummy(), dummy()).turn.status, Status::CutOff);
}
