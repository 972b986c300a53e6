//! Prints hexgym's speed as a ratio to each peer's, both measured on one core in the same run.
//!
//! `cargo run --release -p hexgym-benches [CASE...]`

mod time_to_win;

use hexgym::env::input::{Folder, Node, Source};
use hexgym::env::{Game, InstructionSet, Seed, games};
use hexgym::trainers::{Player, Task, Trainer};
use serde_json::Value;
use std::error::Error;
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

/// Speeds drift on a shared machine, so the two sides take turns and the median ratio is reported.
const ROUNDS: usize = 5;
const DURATION: Duration = Duration::from_millis(1500);

const DUEL: &str = "duel:soldier,soldier";
const LARGE_BATTLE: &str = "battle-500v500.toml";
/// PPO with the hidden layer, batch, minibatch and epochs that PufferLib ships for its `target`.
const ONE_EPOCH: &str = "ppo-one-epoch";

struct Comparison {
    case: &'static str,
    peer: Peer,
    target: f64,
}

enum Peer {
    /// A description, and the arguments of `peers/run`.
    Outside(&'static str, &'static [&'static str]),
    /// The case runs on two threads, against itself on one.
    OneThread,
    /// One run of the first duel with the case as its trainer, on two threads against one.
    OneRun,
    /// Another case of ours.
    Case(&'static str),
}

const COMPARISONS: &[Comparison] = &[
    // Pong writes observations, so it is compared with the vector environment and not with `duel-random`.
    Comparison {
        case: "duel-vector",
        peer: Peer::Outside("PufferLib 3.0 pong", &["puffer", "pong"]),
        target: 2.0,
    },
    Comparison {
        case: "python-duel",
        peer: Peer::Outside("PufferLib 3.0 pong", &["puffer", "pong"]),
        target: 1.0,
    },
    Comparison { case: "duel-q", peer: Peer::Outside("numpy 2.4 Q-learning", &["tabular"]), target: 400.0 },
    Comparison { case: "duel-q", peer: Peer::OneThread, target: 1.8 },
    Comparison { case: "ppo", peer: Peer::OneRun, target: 1.8 },
    Comparison { case: "genetic", peer: Peer::OneRun, target: 1.8 },
    Comparison { case: "differential-evolution", peer: Peer::OneRun, target: 1.8 },
    Comparison { case: "cma-es", peer: Peer::OneRun, target: 1.8 },
    Comparison { case: "werewolf", peer: Peer::OneRun, target: 1.8 },
    Comparison {
        case: "skirmish-3v3",
        peer: Peer::Outside("PufferLib 3.0 school, 3 v 3", &["puffer", "school-3v3"]),
        target: 1.5,
    },
    Comparison {
        case: "skirmish-10v10",
        peer: Peer::Outside("JaxMARL 0.2.0 SMAX 10m_vs_11m", &["smax"]),
        target: 15.0,
    },
    Comparison {
        case: "battle-50v50",
        peer: Peer::Outside("PufferLib 3.0 school, 50 v 50", &["puffer", "school-50v50"]),
        target: 1.5,
    },
    Comparison { case: "ppo", peer: Peer::Outside("sb3-contrib 2.9.2 MaskablePPO", &["sb3"]), target: 18.0 },
    Comparison {
        case: ONE_EPOCH,
        peer: Peer::Outside("PufferLib 3.0's trainer", &["puffer_train"]),
        target: 1.5,
    },
    Comparison { case: "python-vector", peer: Peer::Case("skirmish-3v3-1024"), target: 0.7 },
    Comparison {
        case: "python-parallel",
        peer: Peer::Outside("MAgent2 0.3.4 through PettingZoo", &["magent"]),
        target: 2.0,
    },
    Comparison { case: "python-teams", peer: Peer::Case("battle-50v50"), target: 0.7 },
    Comparison { case: "python-teams-copied", peer: Peer::Case("battle-50v50"), target: 0.7 },
    Comparison {
        case: "python-teams",
        peer: Peer::Outside("MAgent2 0.3.4 through PettingZoo", &["magent"]),
        target: 10.0,
    },
    Comparison { case: "arena-5v5", peer: Peer::Case("arena-5v5-fixed"), target: 0.8 },
    Comparison { case: "arena-10v10", peer: Peer::Case("arena-10v10-fixed"), target: 0.8 },
    Comparison { case: "arena-20v20", peer: Peer::Case("arena-20v20-fixed"), target: 0.8 },
    Comparison { case: LARGE_BATTLE, peer: Peer::Case("battle-50v50"), target: 1.0 / 3.0 },
];

/// The decisions per second, and the size of an observation if the case writes one.
type Speed = (f64, Option<u64>);

fn ours(case: &str, threads: usize) -> Result<Speed, Box<dyn Error>> {
    if let Some(view) = case.strip_prefix("python-") {
        return theirs(&["package", view]);
    } else if case == ONE_EPOCH {
        let settings = "kind = 'ppo'\nhidden = [128]\nbatch = 262_144\nminibatch = 32_768\nepochs = 1";
        return Ok((
            train(settings, 150_000, threads)?,
            Some(games::load(DUEL)?.spec().roles[0].observation_size() as u64),
        ));
    }
    let path = format!("{}/{case}", env!("CARGO_MANIFEST_DIR"));
    let measured =
        hexgym::bench::measure(if case == LARGE_BATTLE { &path } else { case }, threads, DURATION)?;
    Ok((measured.decisions_per_second, measured.observation_size.map(|size| size as u64)))
}

fn one_run(kind: &str, threads: usize) -> Result<Speed, Box<dyn Error>> {
    let episodes = if kind == "ppo" { 100_000 } else { 1_000_000 };
    Ok((train(&format!("kind = '{kind}'"), episodes, threads)?, None))
}

/// Starts to train the first faction of `game` against `opponent`.
fn start(
    game: &str,
    opponent: &str,
    settings: &str,
    episodes: u64,
) -> Result<(Task, Box<dyn Trainer>), Box<dyn Error>> {
    let game = games::load(game)?;
    let seats = game.spec().agents.iter().zip(hexgym::minds::lineup(&game, &["random", opponent])?);
    let seating = seats
        .map(|(seat, mind)| if seat.faction == 0 { Player::Learner } else { Player::Fixed(mind) })
        .collect();
    let task = Task::new(game.clone(), 0, vec![seating], episodes);
    let settings = Node::parse(Source::new("trainer", settings, Folder::default()))?;
    let trainer = hexgym::Registry::default().trainers.read(&settings, None, &task)?.start(Seed::new(0));
    Ok((task, trainer))
}

/// The decisions a second of one whole run in the first duel.
fn train(settings: &str, episodes: u64, threads: usize) -> Result<f64, Box<dyn Error>> {
    let (_, mut trainer) = start(DUEL, "prefer:slash,rest", settings, episodes)?;
    let (started, mut decisions) = (Instant::now(), 0);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
    while trainer.next_round() > 0 {
        decisions += pool.install(|| trainer.round())?.decisions;
    }
    Ok(decisions as f64 / started.elapsed().as_secs_f64())
}

/// Runs a peer, and returns the JSON that it prints last.
fn run_peer(arguments: &[&str]) -> Result<Value, Box<dyn Error>> {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/peers/run");
    let output = Command::new("bash").arg(script).args(arguments).stderr(Stdio::inherit()).output()?;
    if !output.status.success() {
        return Err(format!("{script} {} failed: {}", arguments.join(" "), output.status).into());
    }
    // A peer's libraries may print before it does.
    Ok(serde_json::from_str(String::from_utf8(output.stdout)?.lines().last().unwrap_or_default())?)
}

fn theirs(arguments: &[&str]) -> Result<Speed, Box<dyn Error>> {
    let line = run_peer(arguments)?;
    Ok((
        line["decisions_per_second"].as_f64().ok_or("the peer gave no speed")?,
        line["observation_size"].as_u64(),
    ))
}

fn compare(&Comparison { case, ref peer, target }: &Comparison) -> Result<(), Box<dyn Error>> {
    let round = |_| match peer {
        Peer::Outside(_, arguments) => theirs(arguments).and_then(|peer| Ok((ours(case, 1)?, peer))),
        Peer::OneThread => Ok((ours(case, 2)?, ours(case, 1)?)),
        Peer::OneRun => Ok((one_run(case, 2)?, one_run(case, 1)?)),
        Peer::Case(other) => Ok((ours(case, 1)?, ours(other, 1)?)),
    };
    let mut rounds = (0..ROUNDS).map(round).collect::<Result<Vec<(Speed, Speed)>, _>>()?;
    let ratio = |(own, peer): &(Speed, Speed)| own.0 / peer.0;
    rounds.sort_by(|a, b| ratio(a).total_cmp(&ratio(b)));

    let show = |(speed, size): Speed| {
        format!("{:.*}M", if speed < 1e6 { 3 } else { 2 }, speed / 1e6)
            + &size.map_or(String::new(), |size| format!(" ({size})"))
    };
    let (name, against) = match peer {
        Peer::Outside(name, _) | Peer::Case(name) => (case.to_owned(), *name),
        Peer::OneThread | Peer::OneRun => (format!("{case}, 2 threads"), "1 thread"),
    };
    let median = &rounds[ROUNDS / 2];
    println!(
        "| {name} | {} | {against} | {} | {:.2}× | {:.2} to {:.2} | {target:.2}× |",
        show(median.0),
        show(median.1),
        ratio(median),
        ratio(&rounds[0]),
        ratio(&rounds[ROUNDS - 1]),
    );
    Ok(())
}

fn run() -> Result<(), Box<dyn Error>> {
    let wanted: Vec<String> = std::env::args().skip(1).collect();
    let cases = COMPARISONS.iter().map(|comparison| comparison.case).chain([time_to_win::CASE]);
    if let Some(stray) = wanted.iter().find(|name| cases.clone().all(|case| case != *name)) {
        return Err(hexgym::env::input::unknown("case", stray, cases).into());
    }
    println!("hexgym uses the instruction set {}.\n", InstructionSet::from_environment()?.name());
    println!(
        "| case | decisions/s (values observed) | peer | its decisions/s | ratio | range of {ROUNDS} | target |"
    );
    println!("| --- | --- | --- | --- | --- | --- | --- |");
    let is_chosen = |case: &str| wanted.is_empty() || wanted.iter().any(|name| name == case);
    COMPARISONS.iter().filter(|comparison| is_chosen(comparison.case)).try_for_each(compare)?;
    if is_chosen(time_to_win::CASE) { time_to_win::compare() } else { Ok(()) }
}

fn main() -> ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

#[test]
fn an_outside_peer_has_its_version_and_one_that_writes_observations_meets_a_case_that_does() {
    for Comparison { case, peer, .. } in COMPARISONS {
        let Peer::Outside(name, arguments) = peer else { continue };
        assert!(name.split(' ').any(|word| word.contains('.')), "{name}");
        if ["puffer", "smax"].contains(&arguments[0]) && !case.starts_with("python-") {
            assert!(
                hexgym::bench::measure(case, 1, Duration::ZERO).unwrap().observation_size.is_some(),
                "{case}"
            );
        }
    }
}
