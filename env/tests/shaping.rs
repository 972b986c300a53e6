//! Shaping follows each kind of objective and cannot be farmed, and stalling is worth what the stakes say.

mod field;

use field::{Field, field};
use hexgym_env::Game;
use hexgym_env::gym::{Ledger, Stakes};

const HEAD: &str = "zones = { hill = [[4, 0]], home = [[0, 0]] }
    item = [{ kind = 'flag', name = 'f', at = [2, 0] }, { kind = 'food', at = [3, 0] }, { kind = 'food', at = [5, 0] }]";

fn potential(field: &Field, faction: usize) -> f32 {
    field.game.potential(field.episode.state(), faction)
}

fn with_objective(objective: &str) -> Field {
    field(HEAD, "..........", &format!("man@0;objective = {{ {objective} }}"), "post@9")
}

#[test]
fn the_potential_rises_on_the_way_to_each_objective_with_no_blow_struck() {
    for (objective, plan) in [
        ("kind = 'hold', zone = 'hill', ticks = 5", "go_to_objective"),
        ("kind = 'flag', flag = 'f', zone = 'home'", "go_to_objective"),
        ("kind = 'escort', combatant = 'red-man-1', zone = 'hill'", "go_to_objective"),
        ("kind = 'survive', ticks = 7", "wait"),
        ("kind = 'score', points = 2", "go_to_objective"),
    ] {
        let mut field = with_objective(objective);
        let mut path = vec![potential(&field, 0)];
        while field.episode.running() {
            let now = field.episode.position().clock;
            path.push(potential(field.until(now + 1, &[plan]), 0));
            assert_eq!(potential(&field, 1), -potential(&field, 0), "{objective}");
        }
        assert!(
            path.is_sorted() && path[0] < path[path.len() - 2] && path.last() == Some(&1.0),
            "{objective}: {path:?}"
        );
    }
}

#[test]
fn with_nothing_to_do_but_fight_the_potential_is_the_lead_in_hp() {
    let mut field = field("", "..", "man@0", "man@1");
    assert_eq!(potential(field.until(3, &["hit"]), 0), 0.25);
}

#[test]
fn entering_a_zone_again_and_again_earns_nothing() {
    let mut field = with_objective("kind = 'hold', zone = 'hill', ticks = 50");
    let outside = potential(field.until(6, &["step_ahead"]), 0);
    for lap in 0..3 {
        let now = 6 + 10 * lap;
        assert!(potential(field.until(now + 2, &["step_ahead"]).until(now + 8, &["wait"]), 0) > outside);
        assert_eq!(potential(field.until(now + 10, &["step_back"]), 0), outside);
    }
}

/// Without stakes, a loss that comes later costs less, so a learner that cannot yet win runs away.
#[test]
fn putting_off_a_loss_gains_nothing_when_a_stall_is_worth_a_loss() {
    let worth_of_losing = |ticks: u64, stall: f32| {
        let mut field =
            field("", "..", "man@0", &format!("man@1;objective = {{ kind = 'survive', ticks = {ticks} }}"));
        let mut ledger = Ledger::new(&field.game, 0.5, 0.0);
        ledger.set_stakes(Stakes { stall, ..Stakes::default() });
        ledger.reopen(&field.game, field.episode.position(), 0);
        field.until(99, &[]);
        ledger.record(&field.game, field.episode.position());
        ledger.close(&field.game, field.episode.position(), 0).unwrap().reward
    };
    assert_eq!([1, 3].map(|ticks| worth_of_losing(ticks, 0.0)), [-0.5, -0.125]);
    assert_eq!([1, 3].map(|ticks| worth_of_losing(ticks, -1.0)), [-1.0, -1.0]);
}
