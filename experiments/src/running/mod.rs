//! Running one experiment, one evaluation or one solution.

pub(crate) mod curves;
pub(crate) mod experiment;
pub(crate) mod fallbacks;
pub(crate) mod training;

pub(crate) use curves::{COLUMNS, Curves, Point, figure_names, read_runs, read_whole_rows, runs_csv};
pub(crate) use experiment::{Experiment, Inherited, MOST_SEEDS, Yardsticks, read_settings, scored_against};
pub(crate) use fallbacks::Fallbacks;
pub(crate) use training::{
    Advance, Checkpoint, Finding, SETTINGS_HEADER, Trained, TrainingLoop, Watcher, saving, seed_folder,
};
