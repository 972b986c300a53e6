//! Minds in seats whose body, or whose game, changes from episode to episode.

use hexgym_env::gym::{Episode, Tally, play};
use hexgym_env::input::{Folder, Source};
use hexgym_env::scene::Stage;
use hexgym_env::{AnyGame, Game, Mind, Seed, games};
use hexgym_minds::{AnyMind, Blueprint, Minds, Network, bind_all, lineup};

const TASKS: [&str; 7] = ["3v3", "5v5", "10v10", "10v11", "20v20", "hill", "flag"];

fn arena(task: &str) -> AnyGame {
    games::load(&format!("arena-{task}")).unwrap()
}

fn tally(game: &AnyGame, names: [&str; 2], episodes: u64) -> Tally {
    play(game, &mut lineup(game, &names).unwrap(), 0, Seed::new(0), 0..episodes)
}

/// A digest of every observation, mask and choice, and of the results.
fn digest(game: &AnyGame, names: [&str; 2]) -> u32 {
    let (mut minds, mut episode, mut digest) = (lineup(game, &names).unwrap(), Episode::new(game), 0u32);
    let mut add = |word: u32| digest = (digest ^ word).wrapping_mul(0x0100_0193).rotate_left(5);
    let mut observation = vec![0.0; game.spec().roles[0].observation_size()];
    for seed in 0..4 {
        episode.start(game, Seed::new(seed));
        minds.iter_mut().for_each(Mind::reset);
        while episode.running() {
            episode.choose_all(game, |agent, at, rng| {
                let action = minds[agent].act(&game.view(&at.state, agent), rng);
                game.observe(&at.state, agent, &mut observation);
                observation.iter().for_each(|value| add(value.to_bits()));
                [game.legal(&at.state, agent).bits() as u32, action as u32].into_iter().for_each(&mut add);
                action
            });
            episode.step(game, &mut ());
        }
        add(game.rewards(episode.state())[0].to_bits());
    }
    Stage::all(game).for_each(|stage| {
        stage.armies().bytes().chain(stage.map().draw(|_, _| None).bytes()).for_each(|byte| add(byte.into()))
    });
    digest
}

/// Published results rest on these. A task that must change gets a new name, and the old one stays as it is.
#[test]
fn the_arena_and_the_way_that_veteran_plays_it_are_frozen() {
    let found = TASKS.map(|task| {
        let [own, test] = [arena(task), arena(&format!("{task}+test"))];
        [digest(&own, ["random", "veteran"]), digest(&test, ["veteran", "veteran"])]
    });
    assert_eq!(
        found,
        [
            [2933453149, 1828631460],
            [70715963, 2088648148],
            [81447621, 4186612350],
            [4083095890, 2052081669],
            [1374042766, 3200965145],
            [2443238438, 813844642],
            [1070694445, 3043691814]
        ]
    );
}

#[test]
fn standing_still_and_hiding_lose_every_arena_task_from_either_seat() {
    for (game, idle) in TASKS
        .map(|task| arena(&format!("{task}+test")))
        .iter()
        .flat_map(|game| [(game, "passive"), (game, "hider")])
    {
        let losses = tally(game, [idle, "veteran"], 15).losses + tally(game, ["veteran", idle], 15).wins;
        assert!(losses >= 27, "{idle} loses {losses} of 30 in {game:?}");
    }
}

/// One side's bodies are `first`, and the other's are soldiers. Only one pair of armies is ever drawn.
fn skirmish(first: &str, variants: &str) -> AnyGame {
    let text = format!(
        "map.rows = ['. . c . . . .', '. . . . T . .', '. . . . . . .']\nzones = {{ west = {{ x = 0 }}, east = {{ x = 6 }} }}\n{variants}
         [[faction]]\nname = 'red'\nstart = 'west'\nmembers = [{first}]
         [[faction]]\nname = 'blue'\nstart = 'east'\nmembers = [{{ body = 'soldier', count = 3 }}]"
    );
    games::Games::default().load("s.toml", &Folder::holding([("s.toml".to_owned(), text)])).unwrap()
}

#[test]
fn a_mind_plays_a_drawn_body_exactly_as_it_plays_that_body_in_a_fixed_army() {
    let faction = "kind = 'faction'\nbodies = { archer = 'archer', healer = 'paladin' }\ncombatants.second = 'warrior'\noptional = true";
    let minds = Minds::default();
    for seed in 0..8 {
        let choice = "['soldier', 'archer', 'healer', 'brute']";
        let members = |[a, b, c]: [&str; 3]| {
            format!("{{ body = {a} }}, {{ body = {b}, name = 'second' }}, {{ body = {c} }}")
        };
        let drawn = skirmish(&members([choice; 3]), &format!("variants = {{ seed = {seed}, armies = 1 }}"));
        let stage = Stage::all(&drawn).next().unwrap();
        let bodies =
            [0, 1, 2].map(|agent| format!("'{}'", drawn.spec().bodies[stage.body(agent).unwrap()].name));
        let fixed = skirmish(&members(bodies.each_ref().map(String::as_str)), "");
        let by_name = ["veteran", "brawler"].map(|name| minds.load(name, &Folder::default(), None).unwrap());
        for mind in
            by_name.into_iter().chain([minds.read(&Source::new("f", faction, Folder::default())).unwrap()])
        {
            let [drawn, fixed] = [&drawn, &fixed].map(|game| {
                let sides = [
                    ("own".to_owned(), mind.clone()),
                    ("foe".to_owned(), minds.load("brawler", &Folder::default(), None).unwrap()),
                ];
                let tally = play(game, &mut minds.lineup(game, &sides).unwrap(), 0, Seed::new(0), 0..20);
                (tally.wins, tally.ticks, tally.decisions)
            });
            assert_eq!(drawn, fixed, "{bodies:?}");
        }
    }
}

#[test]
fn in_a_mixture_each_scripted_mind_plays_as_it_does_in_that_episodes_own_game() {
    let lists: [&[&str]; 2] =
        [&["duel:soldier,brute", "duel:healer,duellist"], &["party-4v4", "hold-the-hill", "arena-flag"]];
    for names in lists {
        let each: Vec<AnyGame> = names.iter().map(|name| games::load(name).unwrap()).collect();
        let mixed = games::mix(&each).unwrap();
        let (spec, mut episode, mut met) = (mixed.spec(), Episode::new(&mixed), vec![0; each.len()]);
        for seed in 0..12 {
            let cast = |game: &AnyGame| lineup(game, &["veteran", "brawler"]).unwrap();
            let (mut minds, mut own): (_, Vec<Vec<AnyMind>>) =
                (cast(&mixed), each.iter().map(cast).collect());
            episode.start(&mixed, Seed::new(seed));
            while episode.running() {
                episode.choose_all(&mixed, |agent, at, rng| {
                    let (view, mut twin) = (mixed.view(&at.state, agent), rng.clone());
                    let action = minds[agent].act(&view, rng);
                    hexgym_env::View::in_part(&view, &mut |part, inner| {
                        let seat = spec.parts[part].agents[agent].unwrap();
                        let (role, merged) = (each[part].spec().role_of(seat), spec.role_of(agent));
                        assert_eq!(
                            role.actions[own[part][seat].act(inner, &mut twin)],
                            merged.actions[action]
                        );
                        let name_of_body =
                            |role: &hexgym_env::Role,
                             view: &dyn hexgym_env::View,
                             bodies: &[hexgym_env::combat::Body]| {
                                role.sense("body")
                                    .map(|sense| bodies[view.sense(sense) as usize].name.clone())
                            };
                        assert_eq!(
                            name_of_body(role, inner, &each[part].spec().bodies),
                            name_of_body(merged, &view, &spec.bodies)
                        );
                        met[part] += 1;
                    });
                    action
                });
                episode.step(&mixed, &mut ());
            }
        }
        assert!(met.iter().all(|&decisions| decisions > 0));
    }
}

#[test]
fn a_network_with_no_senses_prefers_actions_by_its_biases() {
    for (name, preferred) in [
        ("arena-3v3", ["attack_foe", "close_in", "rest"]),
        ("duel:soldier,soldier", ["slash", "jab", "rest"]),
    ] {
        let game = games::load(name).unwrap();
        let (spec, agents) = (game.spec(), game.spec().members(0).collect::<Vec<_>>());
        let blind = Network::new(spec, &agents, &[], &[], Seed::new(0)).unwrap();
        let rank = |action: &String| {
            preferred.iter().position(|name| name == action).map_or(0.0, |place| 9.0 - place as f64)
        };
        let blind = blind.with_parameters(&blind.actions().iter().map(rank).collect::<Vec<_>>()).unwrap();
        let stored = Minds::default()
            .read(&Source::new("blind", blind.file().unwrap().text(), Folder::default()))
            .unwrap();
        let mut minds = lineup(&game, &[&format!("prefer:{}", preferred.join(",")), "veteran"]).unwrap();
        let expected = play(&game, &mut minds, 0, Seed::new(0), 0..200);
        minds.splice(..agents.len(), bind_all(&*stored, spec, agents.clone()).unwrap());
        let found = play(&game, &mut minds, 0, Seed::new(0), 0..200);
        assert_eq!((found.wins, found.ticks), (expected.wins, expected.ticks), "{name}");
    }
}
