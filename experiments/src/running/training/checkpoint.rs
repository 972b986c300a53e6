//! The checkpoint file: a line that names the format and its version, postcard data, and a fingerprint.

use crate::base::{self, Error, fingerprint};
use crate::running::Point;
use hexgym_trainers::Progress;
use serde::{Deserialize, Serialize};
use std::io::{ErrorKind, Read};
use std::path::Path;

const FORMAT: &str = "hexgym-checkpoint ";
const VERSION: u32 = 2;

/// Everything needed to resume a run exactly. The default is a run that has not begun.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Checkpoint {
    /// Identifies the run: its experiment's identity plus its seed index.
    owner: u64,
    pub episodes: u64,
    pub(super) decisions: u64,
    /// The episodes trained since the curve's last point. `recent_reward` is their total reward.
    pub(super) recent_episodes: u64,
    pub(super) recent_reward: f64,
    pub points: Vec<Point>,
    pub(super) training_seconds: f64,
    pub(super) evaluation_seconds: f64,
    /// The trainer's state, which can be megabytes. `encode` appends it whole, as Serde would visit it byte by byte.
    #[serde(skip)]
    pub(super) trainer: Vec<u8>,
    /// It follows the trainer's state, and only from format version 2.
    #[serde(skip)]
    pub(super) cpu: CpuTime,
}

/// The processor time that a run has spent on training, on all threads. A time that was not measured is NaN.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct CpuTime {
    pub seconds: f64,
    /// The seconds before each point of the curve.
    pub at_points: Vec<f64>,
}

impl Checkpoint {
    pub const FILE: &str = "checkpoint.bin";

    /// Loads the checkpoint of the run in `folder`, or starts a new one if there is none. Fails if it belongs to
    /// another run. `identity` is the experiment's fingerprint.
    pub fn open(folder: &Path, identity: u64, seed: usize) -> base::Result<Self> {
        let (path, owner) = (folder.join(Self::FILE), identity.wrapping_add(seed as u64));
        let decoded = match std::fs::read(&path) {
            Ok(bytes) => Self::decode(&bytes),
            Err(cause) if cause.kind() == ErrorKind::NotFound => {
                return Ok(Self { owner, ..Self::default() });
            }
            Err(cause) => return Err(Error::cannot("read", &path, cause)),
        };
        let cause = match decoded {
            Ok(checkpoint) if checkpoint.owner == owner => return Ok(checkpoint),
            Ok(_) => "it belongs to another run, or to another version of the game".to_owned(),
            Err(cause) => cause,
        };
        Err(Error::input(format!(
            "cannot resume from {}: {cause}. Delete it to train that seed again",
            path.display()
        )))
    }

    /// Reads a checkpoint, or says why the file is not one. Any other file is refused from its first bytes, so a large
    /// one is not read whole.
    pub fn read(path: &Path) -> Result<Self, String> {
        let read = || {
            let (mut file, mut bytes) = (std::fs::File::open(path)?, Vec::new());
            file.by_ref().take(FORMAT.len() as u64).read_to_end(&mut bytes)?;
            if bytes == FORMAT.as_bytes() {
                file.read_to_end(&mut bytes)?;
            }
            Ok(bytes)
        };
        Self::decode(&read().map_err(|cause: std::io::Error| cause.to_string())?)
    }

    pub fn totals(&self) -> Progress {
        Progress::new(self.episodes, self.decisions, 0.0)
    }

    pub(super) fn encode(&self) -> Vec<u8> {
        let header = format!("{FORMAT}{VERSION}\n").into_bytes();
        let mut bytes =
            postcard::to_extend(&(self, self.trainer.len()), header).expect("plain data always encodes");
        bytes.extend_from_slice(&self.trainer);
        let mut bytes = postcard::to_extend(&self.cpu, bytes).expect("plain data always encodes");
        bytes.extend(fingerprint(&bytes).to_le_bytes());
        bytes
    }

    /// The checkpoint, or why the bytes are not one.
    fn decode(bytes: &[u8]) -> Result<Self, String> {
        let damaged = || "it is cut short or altered, or is not a checkpoint".to_owned();
        let (signed, signature) = bytes.split_last_chunk().ok_or_else(damaged)?;
        let rest = signed.strip_prefix(FORMAT.as_bytes()).ok_or_else(damaged)?;
        if fingerprint(signed) != u64::from_le_bytes(*signature) {
            return Err(damaged());
        }
        let data = |version| Some((version, rest.strip_prefix(format!("{version}\n").as_bytes())?));
        let (version, data) = (1..=VERSION)
            .find_map(data)
            .ok_or_else(|| format!("a newer hexgym wrote it; this one reads format version {VERSION}"))?;
        let ((checkpoint, trainer), rest): ((Self, &[u8]), _) =
            postcard::take_from_bytes(data).map_err(|_| damaged())?;
        let cpu = match version {
            1 => CpuTime { seconds: f64::NAN, at_points: vec![f64::NAN; checkpoint.points.len()] },
            _ => postcard::from_bytes(rest).map_err(|_| damaged())?,
        };
        Ok(Self { trainer: trainer.to_vec(), cpu, ..checkpoint })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_cut_and_every_flipped_bit_is_refused() {
        let bytes = Checkpoint { episodes: 7, trainer: vec![1, 2, 3], ..Checkpoint::default() }.encode();
        let decoded = Checkpoint::decode(&bytes).unwrap();
        assert_eq!((decoded.episodes, decoded.trainer), (7, vec![1, 2, 3]));
        for place in 0..bytes.len() {
            assert!(Checkpoint::decode(&bytes[..place]).is_err());
            for bit in 0..8 {
                let mut altered = bytes.clone();
                altered[place] ^= 1 << bit;
                assert!(Checkpoint::decode(&altered).is_err());
            }
        }
    }
}
