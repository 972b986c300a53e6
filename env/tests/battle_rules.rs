//! The board, command and objectives, each on a scenario small enough to follow by hand.

mod field;

use field::field;
use hexgym_env::{Game, Status};

const RED_WINS: &[f32] = &[1.0, -1.0];
const BLUE_WINS: &[f32] = &[-1.0, 1.0];

#[test]
fn a_move_takes_its_ticks_plus_those_of_the_terrain_that_it_leaves() {
    assert_eq!(
        field("", ".,c....", "man@0", "post@6").until(9, &["step_ahead"]).ticks_of("Moved"),
        [2, 6, 9]
    );
    let mut field = field("", ".......", "man@0", "post@6");
    assert_eq!(field.until(2, &["charge"]).ticks_of("Moved"), [1, 2]);
    assert_eq!((field.sense(0, "fp"), field.sense(0, "foe.distance")), (5, 4));
}

#[test]
fn of_two_moves_into_one_cell_the_later_fails() {
    let mut field = field("", "...", "man@0", "man@2");
    field.until(2, &["step_ahead", "step_ahead"]);
    assert_eq!((field.ticks_of("Moved"), field.ticks_of("Bumped")), (vec![2], vec![2]));
    assert!(!field.can(0, "step_ahead") && !field.can(1, "step_ahead"));
}

#[test]
fn a_path_goes_round_what_is_slow_and_sidesteps_who_is_in_the_way() {
    assert_eq!(
        field("", ".,,.. .....", "man@0", "post@4").until(6, &["close_in"]).ticks_of("y: 1"),
        [2, 4, 6]
    );
    let mut field = field("", "..... .....", "man@0 post@1", "post@4");
    assert_eq!(field.until(8, &["close_in"]).sense(0, "foe.distance"), 1);
}

#[test]
fn reach_is_checked_when_declared_and_again_on_completion() {
    let mut field = field("", "......", "man@0", "man@1");
    assert!(field.can(0, "hit"));
    field.until(3, &["hit", "retreat"]);
    assert_eq!((field.ticks_of("OutOfReach"), field.ticks_of("Struck")), (vec![3], vec![]));
    assert!(!field.can(0, "hit") && field.can(0, "shoot"));
}

#[test]
fn ranged_attacks_need_sight_and_ammunition() {
    assert!(!field("", ".#. ...", "man@0", "man@2").can(0, "shoot"));
    let mut field = field("", ".~.", "man@0", "man@2");
    assert!(!field.can(0, "reload"));
    assert_eq!(field.until(20, &["shoot"]).ticks_of("Struck"), [3, 6]);
    assert_eq!(field.until(21, &["reload"]).sense(0, "ammunition"), 2);
}

#[test]
fn cover_takes_its_percent_off_ranged_hits_alone() {
    let bunker = "[[terrain]]\nname = 'bunker'\nsymbol = 'b'\ncover = 100";
    assert_eq!(field(bunker, ".b", "man@0", "man@1").until(6, &["shoot"]).ticks_of("Missed"), [3, 6]);
    assert_eq!(field(bunker, ".b", "man@0", "man@1").until(6, &["hit"]).ticks_of("Struck"), [3, 6]);
    assert_eq!(field(bunker, "b.....", "man@2", "man@5").until(4, &["take_cover"]).sense(0, "cover"), 100);
}

#[test]
fn attacks_go_to_the_weakest_foe_in_range_and_heals_to_the_most_wounded() {
    assert_eq!(field("", ".....", "man@0", "man@1 post@3").until(3, &["shoot"]).ticks_of("target: 2"), [3]);
    assert_eq!(
        field("", ".....", "man@0", "man@1 post@3").until(3, &["attack_foe"]).ticks_of("target: 1"),
        [3]
    );
    let mut field = field("", "...", "man@0 man@1", "man@2");
    assert_eq!(field.until(3, &["wait", "wait", "hit"]).until(4, &["mend"]).sense(1, "hp"), 18);
}

#[test]
fn terrain_and_recovery_act_at_multiples_of_their_ticks() {
    assert_eq!(field("", "^.", "man@0", "man@1").until(99, &[]).result(), (20, Status::Ended, BLUE_WINS));
    for (head, rows, hp) in [("", "+.", 16), ("recovery = { hp = 2, every = 3 }", "..", 19)] {
        assert_eq!(
            field(head, rows, "man@0", "man@1").until(3, &["wait", "hit"]).until(7, &[]).sense(0, "hp"),
            hp
        );
    }
}

#[test]
fn health_bands_change_the_damage_taken() {
    let mut field = field("health_bands = true", "..", "man@0", "man@1");
    assert_eq!([3, 6, 9, 12].map(|tick| field.until(tick, &["hit"]).sense(1, "hp")), [13, 8, 4, 1]);
}

#[test]
fn the_clock_is_a_cut_off_unless_it_is_a_rule_and_then_it_is_sensed_and_score_decides() {
    let food = "item = [{ kind = 'food', at = [1, 0] }]\nclock = 9";
    let mut field_with_cut_off = field(food, "....", "man@0", "man@3");
    assert_eq!(field_with_cut_off.sense(0, "ticks_left"), 0);
    assert_eq!(field_with_cut_off.until(99, &["step_ahead"]).result(), (9, Status::CutOff, &[0.0, 0.0][..]));
    let mut field = field(&format!("{food}\nclock_is_rule = true"), "....", "man@0", "man@3");
    assert_eq!(
        ["ticks_left", "enemy_score"].map(|name| field.until(2, &["step_ahead"]).sense(1, name)),
        [7, 1]
    );
    assert_eq!(field.until(99, &[]).result(), (9, Status::Ended, RED_WINS));
}

#[test]
fn each_objective_wins_at_its_tick() {
    let head = "zones = { hill = [[2, 0]], home = [[0, 0]] }
        item = [{ kind = 'flag', name = 'f', at = [2, 0] }, { kind = 'food', at = [3, 0], score = 2 }]";
    for (objective, plan, tick) in [
        ("kind = 'hold', zone = 'hill', ticks = 5", "go_to_objective", 9),
        ("kind = 'flag', flag = 'f', zone = 'home'", "go_to_objective", 8),
        ("kind = 'escort', combatant = 'red-man-1', zone = 'hill'", "go_to_objective", 4),
        ("kind = 'survive', ticks = 7", "wait", 7),
        ("kind = 'score', points = 2", "go_to_objective", 6),
    ] {
        let mut field = field(head, ".......", &format!("man@0;objective = {{ {objective} }}"), "post@6");
        assert_eq!(field.until(99, &[plan]).result(), (tick, Status::Ended, RED_WINS), "{objective}");
    }
    let mut field = field("", ".......", "man@0", "post@6");
    assert_eq!(field.until(10, &["close_in"]).until(99, &["hit"]).result(), (16, Status::Ended, RED_WINS));
}

#[test]
fn a_contested_zone_is_not_held_and_a_dead_escort_loses() {
    let zones = "zones.all = { y = 0 }\nzones.far = [[2, 0]]";
    let holder = "man@0;objective = { kind = 'hold', zone = 'all', ticks = 2 }";
    assert!(field(zones, "...", holder, "man@1").until(50, &[]).episode.running());
    let escort = "man@0 man@2,1;objective = { kind = 'escort', combatant = 'red-man-1', zone = 'far' }";
    assert_eq!(
        field(zones, "... ...", escort, "man@1").until(99, &["wait", "wait", "hit"]).result(),
        (12, Status::Ended, BLUE_WINS)
    );
}

#[test]
fn a_flag_can_be_dropped_and_falls_on_death() {
    let head = "zones.home = [[0, 0]]\nitem = [{ kind = 'flag', name = 'f', at = [2, 0] }]";
    let red = "man@1 man@0;objective = { kind = 'flag', flag = 'f', zone = 'home' }";
    let mut dropped = field(head, "....", red, "man@3");
    assert_eq!(dropped.until(2, &["step_ahead"]).sense(0, "carrying"), 1);
    assert_eq!(dropped.until(3, &["drop"]).sense(0, "carrying"), 0);
    let mut fallen = field(head, "....", red, "man@3");
    fallen.until(2, &["step_ahead"]).until(14, &["wait", "wait", "hit"]);
    assert_eq!(fallen.ticks_of("Dropped"), [14]);
    assert_eq!(fallen.until(99, &["wait", "go_to_objective"]).result(), (22, Status::Ended, RED_WINS));
}

#[test]
fn who_enters_its_escape_zone_has_fled() {
    let mut field = field("zones.out = [[0, 0]]", "....", "man@1;escape = 'out'", "man@3");
    assert_eq!(field.until(99, &["retreat"]).result(), (2, Status::Ended, BLUE_WINS));
}

#[test]
fn allies_see_each_other_as_allies_and_win_together() {
    let green =
        "post@1;[[faction]]\nname = 'green'\nallies = 'red'\nmembers = [{ body = 'man', at = [3, 0] }]";
    let mut field = field("", "....", "man@0", green);
    assert_eq!(["ally.distance", "foe.distance", "foe2.seen"].map(|name| field.sense(0, name)), [3, 1, 0]);
    assert_eq!(field.until(99, &["hit"]).result(), (6, Status::Ended, &[1.0, -1.0, 1.0][..]));
}

const LONG: &str = "..............................";

#[test]
fn an_order_is_slower_with_distance_quicker_with_leadership_and_reaches_the_commander_first() {
    for (x, leadership, arrives, relayed) in [(0, 60, 1, 9), (10, 60, 4, 9), (10, 100, 2, 3)] {
        let red = format!("man@{x}/leadership={leadership} man@28;leader = true\npost = [0, 0]");
        let mut field = field("order_period = 99", LONG, &red, "post@29");
        let plans = ["wait", "wait", "wait", "defend_here"];
        assert_eq!(field.until(arrives - 1, &plans).order(0), "none");
        assert_eq!(field.until(arrives, &plans).order(0), "defend");
        assert_eq!(field.until(relayed - 1, &plans).order(1), "none");
        assert_eq!(field.until(relayed, &plans).order(1), "defend");
    }
}

#[test]
fn low_leadership_gets_orders_ignored_and_far_ones_arrive_altered() {
    let share = |x: u32, leadership: u32, text: &str| {
        let red = format!("man@{x}/leadership={leadership};leader = true\npost = [0, 0]");
        let mut field = field("clock = 30000\norder_period = 1", LONG, &red, "post@29");
        field.until(30_000, &["wait", "wait", "defend_here"]);
        field.ticks_of(text).len() as f64 / field.ticks_of("Ordered").len() as f64
    };
    assert_eq!(
        [share(0, 0, "ignored: true"), share(0, 50, "ignored: true"), share(15, 100, "altered: true")],
        [1.0, 0.0, 0.0]
    );
    assert!(
        (share(0, 30, "ignored: true") - 0.4).abs() < 0.02
            && (share(25, 100, "altered: true") - 0.2).abs() < 0.02
    );
}

#[test]
fn when_a_commander_falls_no_order_comes_until_the_next_takes_over() {
    let mut field = field(
        "regroup = 20\norder_period = 1",
        "......",
        "post@4 man@0;leader = true\npost = [4, 0]",
        "man@5",
    );
    field.until(28, &["wait", "wait", "hit", "defend_here"]);
    assert_eq!((field.ticks_of("Died"), field.ticks_of("Promoted")), (vec![6], vec![26]));
    assert_eq!(field.ticks_of("Ordered"), [1, 2, 3, 4, 5, 28]);
    assert_eq!(field.sense(1, "commander"), 1);
}

#[test]
fn a_leader_can_dismiss_whatever_order_a_member_still_holds() {
    // Neither the commander's death nor a dismissal that is ignored may hide the order from the leader.
    for (red, blue_plan) in [("post@4 man@0", "hit"), ("post@4/leadership=25 man@0", "wait")] {
        let red = format!("{red};leader = true\npost = [4, 0]");
        let mut field = field("regroup = 3\norder_period = 1", "......", &red, "man@5");
        assert_eq!(field.until(5, &["wait", "wait", blue_plan, "defend_here"]).order(1), "defend");
        field.until(8, &["wait", "wait", blue_plan, "keep"]);
        while field.order(1) == "defend" {
            let now = field.episode.position().clock;
            assert!(now < 60, "the order was never dismissed");
            field.until(now + 1, &["wait", "wait", "wait", "dismiss"]);
        }
    }
}

#[test]
fn each_order_is_carried_out_as_it_says() {
    // From x = 5, with its post at 0, a weak foe at 6 and a strong one at 8.
    for (order, first_deed) in [
        ("attack_area2", "Struck { agent: 0, target: 1"),
        ("attack_enemy2", "Struck { agent: 0, target: 2, damage: 4"),
        ("attack_enemy", "Struck { agent: 0, target: 1, damage: 5"),
        ("shoot_enemy", "Struck { agent: 0, target: 1, damage: 4"),
        ("defend_here", "Struck { agent: 0, target: 1"),
        ("take_post", "Struck { agent: 0, target: 1"),
        ("reach_post", "Moved { agent: 0, x: 4"),
    ] {
        let mut field =
            field("order_period = 99", ".........", "man@5;leader = true\npost = [0, 0]", "post@6 man@8");
        field.until(5, &["follow_order", "wait", "wait", order]);
        assert_eq!(field.ticks_of(first_deed).len(), 1, "{order}: {:?}", field.events);
    }
}

#[test]
fn the_global_state_is_the_same_from_both_sides_of_a_mirror() {
    let field = field("", "....", "man@0", "man@3");
    let [red, blue] = [0, 1].map(|faction| {
        let mut values = vec![f32::NAN; field.game.global_state_size()];
        field.game.global_state(field.episode.state(), faction, &mut values);
        values
    });
    assert!(red == blue && red[..4] == [1.0, 0.0, 0.0, 1.0] && red[11] > 0.0);
}

const MAGE: &str = "
[[body]]
name = 'mage'
hp = 50
fp = 1
action = [
    { name = 'sap', kind = 'attack', ticks = 1, hit = 100, range = 3, uses = 1, effect = { ticks = 5, attack = -2 } },
    { name = 'bind', kind = 'attack', ticks = 1, hit = 100, range = 3, uses = 1, effect = { ticks = 4, disables = ['attack', 'move'] } },
    { name = 'ward', kind = 'boost', ticks = 1, range = 2, uses = 2, effect = { ticks = 7, armour = 9 } },
    { name = 'rest', kind = 'rest', ticks = 1, restores = 1 },
]";

#[test]
fn an_effect_changes_damage_up_to_its_last_tick_and_uses_run_out() {
    let mut sapped = field(MAGE, "....", "mage@0", "man@1");
    assert_eq!((sapped.until(2, &["sap", "hit"]).can(0, "sap"), sapped.sense(0, "foe.weakened")), (false, 1));
    sapped.until(10, &["sap", "hit"]);
    assert_eq!((sapped.ticks_of("damage: 3"), sapped.ticks_of("damage: 5")), (vec![3, 6], vec![9]));
    assert_eq!((sapped.ticks_of("Affected"), sapped.sense(0, "foe.weakened")), (vec![1], 0));

    // The second ward replaces the first, and armour never turns a blow into a heal.
    let mut warded = field(MAGE, "....", "mage@0", "man@1");
    warded.until(13, &["ward", "hit"]);
    assert_eq!((warded.ticks_of("damage: 0"), warded.sense(0, "hp")), (vec![3, 6, 9], 45));
}

#[test]
fn a_boost_goes_to_a_friend_who_lacks_it() {
    let mut field = field(MAGE, ".......", "mage@0 man@2", "post@6");
    assert_eq!([field.until(1, &["ward"]).sense(0, "strengthened"), field.sense(1, "strengthened")], [1, 0]);
    assert_eq!(field.until(2, &["ward"]).sense(1, "strengthened"), 1);
}

#[test]
fn a_disabled_combatant_cannot_declare_those_kinds_by_any_name() {
    let mut field = field(MAGE, "....", "mage@0", "man@1");
    for (tick, free) in [(1, false), (4, false), (5, true)] {
        field.until(tick, &["bind"]);
        assert_eq!(
            ["hit", "attack_foe", "retreat", "step_back"].map(|action| field.can(1, action)),
            [free; 4],
            "{tick}"
        );
        assert!(
            field.can(1, "rest") && field.can(1, "wait") && field.sense(1, "disabled") == i32::from(!free)
        );
    }
}
