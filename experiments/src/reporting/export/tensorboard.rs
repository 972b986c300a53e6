//! Learning curves as TensorBoard's event files, one for each run.

use crate::base::{Error, Lock, Result, Stop, store};
use crate::comparing::{Comparison, Results, Run, Status, Trained};
use crate::running::Point;
use prost::Message;
use std::fs::File;
use std::io::Write;
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, Instant};

/// TensorBoard reads the files that have `tfevents` in their names.
const FILE: &str = "events.out.tfevents.0.hexgym";
/// The shortest time between two exports of runs that are being followed.
const PAUSE: Duration = Duration::from_secs(1);
/// The most characters of a setting's values that go into the name of its folder.
const LONGEST_LABEL: usize = 100;

/// The fields of TensorFlow's `Event` that a scalar needs. The wall time stays 0, so that the files repeat.
#[derive(Message)]
struct Event {
    #[prost(int64, tag = "2")]
    step: i64,
    #[prost(string, optional, tag = "3")]
    file_version: Option<String>,
    #[prost(message, optional, tag = "5")]
    summary: Option<Summary>,
}

#[derive(Message)]
struct Summary {
    #[prost(message, repeated, tag = "1")]
    value: Vec<Scalar>,
}

#[derive(Message)]
struct Scalar {
    #[prost(string, tag = "1")]
    tag: String,
    #[prost(float, optional, tag = "2")]
    simple_value: Option<f32>,
}

/// What an export found.
#[derive(Default)]
pub(crate) struct Exported {
    pub runs: usize,
    pub points: usize,
    pub is_finished: bool,
}

/// Writes the curves of `folders` under `logs`. With `follow`, it goes on adding to them until every run has ended.
pub(crate) fn tensorboard(folders: &[PathBuf], logs: &Path, follow: bool, stop: &Stop) -> Result<Exported> {
    if logs.is_file() {
        return Err(Error::input(format!("{} is a file; --tensorboard takes a folder", logs.display())));
    }
    loop {
        let (started, all) =
            (Instant::now(), folders.iter().map(|folder| Results::open(folder)).collect::<Result<Vec<_>>>()?);
        if let Some(index) = all.iter().position(|results| matches!(results, Results::Tournament(_))) {
            return Err(Error::input(format!(
                "{} is a tournament, which has no curves",
                folders[index].display()
            )));
        }
        let (lock, mut exported) = (Lock::wait(logs)?, Exported { is_finished: true, ..Exported::default() });
        for (folder, results) in folders.iter().zip(all) {
            let inner = folder.components().filter(|part| matches!(part, Component::Normal(_)));
            exported.add(&results, &logs.join(inner.collect::<PathBuf>()), stop)?;
        }
        drop(lock);
        if exported.is_finished || !follow {
            return Ok(exported);
        }
        // A large sweep takes a while to read, and following it must not take a core from its training.
        let next = Instant::now() + PAUSE.max(10 * started.elapsed());
        while Instant::now() < next {
            stop.check()?;
            std::thread::sleep(Duration::from_millis(50));
        }
    }
}

impl Exported {
    fn add(&mut self, results: &Results, logs: &Path, stop: &Stop) -> Result<()> {
        match results {
            Results::Experiment(trained) => self.add_experiment(trained, logs),
            Results::Study(arms) => {
                arms.iter().try_for_each(|arm| self.add_experiment(arm, &logs.join(&arm.name)))
            }
            Results::Sweep(folder) => {
                let fresh = folder.runs_of_the_best();
                self.is_finished &=
                    folder.is_settled() && fresh.iter().all(|&run| folder.status(run) != Status::Unfinished);
                folder.runs().chain(fresh).try_for_each(|run @ Run { setting, seed }| {
                    let values = folder.grid().assignments(setting).join(",").replace("trainer.", "");
                    let safe = |sign: char| {
                        if sign.is_ascii_alphanumeric() || "=,.+-".contains(sign) { sign } else { '_' }
                    };
                    let label: String = values.chars().map(safe).take(LONGEST_LABEL).collect();
                    let id: String = folder.manifest.settings[setting].id.chars().take(8).collect();
                    stop.check().and_then(|()| {
                        self.add_run(&logs.join(format!("{label},{id}")), seed, &folder.points(run))
                    })
                })
            }
            Results::Tournament(_) => Ok(()),
        }
    }

    fn add_experiment(&mut self, trained: &Trained, logs: &Path) -> Result<()> {
        self.is_finished &= trained.runs.values().all(|points| trained.is_done(points));
        trained.runs.iter().try_for_each(|(&seed, points)| self.add_run(logs, seed, points))
    }

    fn add_run(&mut self, logs: &Path, seed: usize, points: &[Point]) -> Result<()> {
        if points.is_empty() {
            return Ok(());
        }
        self.runs += 1;
        self.points += points.len();
        let (path, whole) = (logs.join(format!("seed-{seed}")).join(FILE), events(points));
        // A TensorBoard that is running goes on from where it stopped reading, so a longer curve is appended.
        let stored = std::fs::read(store::check_target(&path)?).ok();
        match stored.and_then(|stored| whole.strip_prefix(&stored[..])) {
            Some(rest) => File::options()
                .append(true)
                .open(&path)
                .and_then(|mut file| file.write_all(rest))
                .map_err(|cause| Error::cannot("write", &path, cause)),
            None => store::write(&path, whole),
        }
    }
}

/// One run's file: a record that gives the format's version, and one for each point.
fn events(points: &[Point]) -> Vec<u8> {
    let event = |point: &Point| {
        let shares = [("win_share", point.wins), ("draw_share", point.draws), ("loss_share", point.losses)];
        let figures = [("value", point.value), ("decisions", point.decisions as f64)]
            .into_iter()
            .chain(shares.map(|(name, count)| (name, count as f64 / point.played())))
            .chain(point.figures.iter().map(|(name, figure)| (name.as_str(), *figure)));
        let scalar =
            |(tag, figure): (&str, f64)| Scalar { tag: tag.to_owned(), simple_value: Some(figure as f32) };
        let value = figures.filter(|(_, figure)| !figure.is_nan()).map(scalar).collect();
        Event { step: point.scheduled() as i64, file_version: None, summary: Some(Summary { value }) }
    };
    let first = Event { file_version: Some("brain.Event:2".to_owned()), ..Event::default() };
    [first]
        .into_iter()
        .chain(points.iter().map(event))
        .flat_map(|event| record(&event.encode_to_vec()))
        .collect()
}

/// A TFRecord: the length and the data, each followed by its masked CRC-32C.
fn record(data: &[u8]) -> Vec<u8> {
    let checksum =
        |bytes: &[u8]| crc32c::crc32c(bytes).rotate_right(15).wrapping_add(0xA282_EAD8).to_le_bytes();
    let length = (data.len() as u64).to_le_bytes();
    [&length[..], &checksum(&length), data, &checksum(data)].concat()
}
