//! Random scenarios whose maps and armies vary.
#![allow(dead_code)]

use hexgym_env::games::Games;
use hexgym_env::input::{Folder, Result};
use hexgym_env::{AnyGame, Seed};

/// `text` as the game `s.toml`, with any `options` such as `+test`.
pub fn load(text: &str, options: &str) -> Result<AnyGame> {
    Games::default()
        .load(&format!("s.toml{options}"), &Folder::holding([("s.toml".to_owned(), text.to_owned())]))
}

/// A scenario with a random generator, random drawn armies and random rules. It is mirrored if `seed` is even.
pub fn scenario(seed: u64) -> String {
    let rng = &mut Seed::new(seed).rng();
    let mut roll = |least: usize, most: usize| least + rng.below(most - least + 1);
    let (width, height, mirror) = (roll(8, 16), 2 * roll(3, 6), seed.is_multiple_of(2));
    let sizes = format!(
        "width = [{width}, {}]\nheight = [{height}, {}]",
        width + roll(0, 3),
        height + 2 * roll(0, 1)
    );
    let terrain = ["wall", "tree", "moat", "swamp", "crate", "fog", "fire"]
        .map(|name| format!("{name} = [0, {}]", roll(1, 6)));
    let generator =
        format!("{sizes}\ncount = {}\nmirror = {mirror}\nclumping = {}", roll(1, 6), roll(0, 100));
    let senses = ["'terrain',", "'objective',", "'bodies',"].map(|group| group.repeat(roll(0, 1))).concat();
    let rules = ["control = 'middle'\n", "influence = true\n", "compass = true\n"]
        .map(|rule| rule.repeat(roll(0, 1)))
        .concat();
    let objective = [
        "{ kind = 'eliminate' }",
        "{ kind = 'hold', zone = 'middle', ticks = 9 }",
        "{ kind = 'flag', flag = 'f', zone = 'middle' }",
    ][roll(0, 2)];
    let army = |least: usize, more: usize| {
        format!(
            "'soldier', {{ body = ['soldier', 'archer', 'brute', 'healer', 'bat'], count = [{least}, {}] }}",
            (least + more).max(3)
        )
    };
    let red = army(roll(0, 3), roll(0, 3));
    let blue = if mirror { "{ like = 'red' }".to_owned() } else { army(roll(0, 3), roll(0, 3)) };
    let faction = |name, start, members| {
        format!(
            "[[faction]]\nname = '{name}'\nstart = '{start}'\nobjective = {objective}\nmembers = [{members}]\n"
        )
    };
    format!(
        "clock = 120\nsenses = [{senses}]\n{rules}variants = {{ seed = {seed}, armies = 8 }}
item = [{{ kind = 'flag', name = 'f', at = [2, -1], ticks = {} }}]
zones = {{ west = {{ x = [0, 1] }}, east = {{ x = [-2, -1] }}, middle = {{ middle = 1 }} }}
[map.generate]\n{generator}\nterrain = {{ {} }}
[[body]]\nname = 'bat'\nhp = 5\nfp = 2\nsight = {}\ntravel = 'flier'
action = [{{ name = 'bite', kind = 'attack', ticks = 2, hit = 90, power = 2 }}, {{ name = 'rest', kind = 'rest', ticks = 1, restores = 1 }}]
{}leader = {}\n{}",
        roll(0, 3),
        terrain.join(", "),
        roll(1, 14),
        faction("red", "west", red),
        roll(0, 1) == 1,
        faction("blue", "east", blue),
    )
}
