//! Reactive and deliberative minds, and the five searches.

use hexgym_env::board::{Hex, Map};
use hexgym_env::combat::Body;
use hexgym_env::gym::Episode;
use hexgym_env::input::{Folder, Node, Result, Source};
use hexgym_env::{Game, Mind, Seed, games};
use hexgym_minds::Minds;
use hexgym_minds::pathfinding::{Aim, Search, Walker};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const REACTIVE: &str = include_str!("data/reactive-v1.toml");
const DELIBERATIVE: &str = include_str!("data/deliberative-v1.toml");
const PETRI: &str = include_str!("data/petri-v1.toml");

fn parse(text: &str) -> Node {
    Node::parse(Source::new("s.toml", text, Folder::default())).unwrap()
}

/// A soldier's first choices and reasons, among foes that only wait.
fn choices(mind: &str, scenario: &str, [own, foes]: [&str; 2], count: usize) -> Result<Vec<String>> {
    let game = games::read(&parse(&format!(
        "{scenario}\n[[faction]]\nname = 'a'\n{own}\n[[faction]]\nname = 'b'\nmembers = [{foes}]"
    )))?;
    let mut mind =
        Minds::default().read(&Source::new("m.toml", mind, Folder::default()))?.bind(game.spec(), 0)?;
    let (mut episode, mut chosen, role) = (Episode::new(&game), Vec::new(), &game.spec().roles[0]);
    episode.start(&game, Seed::new(0));
    while chosen.len() < count && episode.running() {
        episode.choose_all(&game, |agent, position, rng| {
            if agent > 0 {
                return role.action("wait").unwrap();
            }
            let view = game.view(&position.state, 0);
            let action = mind.act(&view, rng);
            chosen.push(format!("{}: {}", role.actions[action], mind.reason(&view)));
            action
        });
        episode.step(&game, &mut ());
    }
    Ok(chosen)
}

/// A moat lies between them, and the way round starts backward.
const MOAT: &str = "compass = true\nmap.rows = ['..~..', '.~~..', '.....']";
const SIDES: [&str; 2] =
    ["facing = 'east'\nmembers = [{ body = 'soldier', at = [1, 0] }]", "{ body = 'brute', at = [3, 0] }"];

#[test]
fn a_reactive_mind_sums_its_forces_and_is_caught_by_a_moat() {
    let (open, own) =
        ("map.rows = ['.......']", "facing = 'east'\nmembers = [{ body = 'soldier', at = [1, 0] }]");
    let first = |foes| choices(REACTIVE, open, [own, foes], 1).unwrap().remove(0);
    assert_eq!(
        first("{ body = 'brute', at = [3, 0] }, { body = 'brute', at = [5, 0] }"),
        "step_ahead: foe pulls hardest"
    );
    assert_eq!(
        first("{ body = 'brute', at = [3, 0] }, { body = 'archer', at = [4, 0] }"),
        "step_back: foe2 pushes hardest"
    );
    assert!(first("{ body = 'brute', at = [2, 0] }").ends_with("before any step"));
    assert!(choices(REACTIVE, MOAT, SIDES, 30).unwrap().iter().all(|choice| choice.starts_with("step")));
}

#[test]
fn a_deliberative_mind_plans_once_and_goes_round_from_any_facing() {
    let planned = choices(DELIBERATIVE, MOAT, SIDES, 7).unwrap();
    assert!(
        planned[0].starts_with("step_back_right: a path to foe of 10 ticks; a-star expanded "),
        "{planned:?}"
    );
    assert!(
        planned[1..5].iter().all(|choice| choice.ends_with("on its path to foe"))
            && planned[5].ends_with("before any step")
    );
    for facing in ["north-east", "north-west", "west", "south-west", "south-east"] {
        let turned = choices(DELIBERATIVE, MOAT, [&SIDES[0].replace("east", facing), SIDES[1]], 7).unwrap();
        assert!(turned[0].contains("of 10 ticks") && turned[5].ends_with("before any step"), "{facing}");
    }
    let fleeing = choices(&DELIBERATIVE.replace("6, when = \"hp < 5\"", "4"), MOAT, SIDES, 1).unwrap();
    assert!(fleeing[0].contains("away from foe of 4 ticks"), "{fleeing:?}");
}

#[test]
fn each_mistake_is_refused_with_its_line_and_cause() {
    for (mind, scenario, line, cause) in [
        (DELIBERATIVE.to_owned(), MOAT.replace("true", "false"), 1, "`+compass`"),
        (DELIBERATIVE.replace("a-star", "astar"), MOAT.to_owned(), 3, "did you mean `a-star`"),
        (DELIBERATIVE.replace("to = \"foe", "to = \"fo"), MOAT.to_owned(), 6, "unknown place `fo`"),
        (DELIBERATIVE.replace("to = \"foe\"", "steps = 1"), MOAT.to_owned(), 6, "either a `to` or a `from`"),
        (
            REACTIVE.replace("pull = 1", "pull = 1, push = 1"),
            MOAT.to_owned(),
            5,
            "either a `pull` or a `push`",
        ),
        (REACTIVE.replace("foe2.hp", "body"), MOAT.to_owned(), 5, "is a category"),
    ] {
        let error = choices(&mind, &scenario, SIDES, 1).unwrap_err().to_string();
        assert!(error.starts_with(&format!("m.toml:{line}: ")) && error.contains(cause), "{error}");
    }
    let duel = games::load("duel:soldier,soldier").unwrap();
    for mind in [REACTIVE, DELIBERATIVE] {
        let mind = mind.replace("prefer:wait", "random");
        let mind = Minds::default().read(&Source::new("m", &mind, Folder::default())).unwrap();
        let error = mind.bind(duel.spec(), 0).map(drop).unwrap_err().to_string();
        assert!(error.contains("on a board"), "{error}");
    }
}

#[test]
fn a_forces_strength_can_be_evolved() {
    let mind = Minds::default().read(&Source::new("m", REACTIVE, Folder::default())).unwrap();
    assert!(mind.with_parameters(&[7.0, 1.0]).unwrap().file().unwrap().text().contains("foe2.hp / 7"));
}

/// Bellman and Ford's method, which shares nothing with the searches but the terrain.
fn cheapest(map: &Map, walker: Walker, start: Hex, arrived: impl Fn(Hex) -> bool) -> Option<u32> {
    let cells: Vec<Hex> = map
        .places()
        .map(|(x, y)| Hex::from_offset(x, y))
        .filter(|&cell| walker.ticks_from(cell).is_some())
        .collect();
    let mut ticks: Vec<Option<u32>> = cells.iter().map(|&cell| arrived(cell).then_some(0)).collect();
    loop {
        let onward = |(&cell, known): (&Hex, &Option<u32>)| {
            let next = cells.iter().zip(&ticks).filter(|(next, _)| (**next - cell).length() == 1);
            next.filter_map(|(_, rest)| Some((*rest)? + walker.ticks_from(cell)?)).chain(*known).min()
        };
        let better: Vec<_> = cells.iter().zip(&ticks).map(onward).collect();
        if std::mem::replace(&mut ticks, better) == ticks {
            return ticks[cells.iter().position(|&cell| cell == start)?];
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 1000, failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_star_and_uniform_cost_agree_and_a_star_expands_no_more(
        rows in prop::collection::vec("[.:v,=#w]{9}", 8), ends in [(0..9usize, 0..8usize), (0..9usize, 0..8usize)],
        away: bool, steps in 0..7u32, facing in 0..6usize,
    ) {
        let (map, body) = (Map::read(&parse(&format!("map.rows = {rows:?}"))).unwrap(), Body::load("soldier", &Folder::default()).unwrap());
        let (walker, [start, target]) = (Walker::new(&map, &body, facing), ends.map(|(x, y)| Hex::from_offset(x, y)));
        prop_assume!(walker.ticks_from(start).is_some());
        let aim = if away { Aim::Far(target, steps) } else { Aim::Near(target, steps / 4) };
        let arrived = |cell: Hex| if away { (cell - target).length() >= steps } else { (cell - target).length() <= steps / 4 };
        let (least, routes) = (cheapest(&map, walker, start, arrived), Search::ALL.map(|(_, search)| search.route(walker, start, aim, &[])));
        let [breadth_first, _, uniform, _, a_star] = &routes;
        prop_assert_eq!([uniform.cost, a_star.cost], [least.unwrap_or(0); 2]);
        prop_assert!(a_star.expanded <= uniform.expanded);
        for route in &routes {
            prop_assert_eq!(route.cells.is_some(), least.is_some());
            let way: Vec<Hex> = route.cells.iter().flatten().copied().chain([start]).collect();
            prop_assert!(way.windows(2).all(|pair| (pair[0] - pair[1]).length() == 1) && (least.is_none() || arrived(way[0])));
            prop_assert_eq!(way[1..].iter().map(|&cell| walker.ticks_from(cell)).sum::<Option<u32>>(), Some(route.cost));
            prop_assert!(route.cells.as_ref().map(Vec::len) >= breadth_first.cells.as_ref().map(Vec::len));
        }
    }

    #[test]
    fn an_altered_mind_plays_or_is_refused_with_its_file(kind in 0..3usize, at in 0..400usize, cut in 0..4usize, put in "[0-9a-z\"_ \n-]{0,2}") {
        let text = [REACTIVE, DELIBERATIVE, PETRI][kind];
        let at = at % text.len();
        match choices(&format!("{}{put}{}", &text[..at], &text[(at + cut).min(text.len())..]), MOAT, SIDES, 5) {
            Ok(chosen) => prop_assert_eq!(chosen.len(), 5),
            Err(error) => prop_assert!(error.to_string().starts_with("m.toml"), "{}", error),
        }
    }
}
