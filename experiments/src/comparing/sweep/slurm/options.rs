//! The user's options for `sbatch`, sorted by the job that each is meant for.

use crate::base::{Error, Result};

/// The short and long forms of the options that may need special handling.
const SHORT_FORMS: [(&str, &str); 8] = [
    ("-a", "--array"),
    ("-c", "--cpus-per-task"),
    ("-d", "--dependency"),
    ("-o", "--output"),
    ("-e", "--error"),
    ("-Q", "--quiet"),
    ("-W", "--wait"),
    ("-H", "--hold"),
];

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Options {
    /// How many shards `--array` asks for.
    pub shards: Option<usize>,
    /// How many of them may run at once.
    pub(super) at_once: Option<usize>,
    pub cpus: Option<usize>,
    /// The options for the job array. `merge` has those for the merge job. Each option is one word, with its value.
    pub(super) array: Vec<String>,
    pub(super) merge: Vec<String>,
}

impl Options {
    pub fn read(given: &[String]) -> Result<Self> {
        let mut options = Self::default();
        for word in words(given)? {
            let (name, value) = word.split_once('=').unwrap_or((&word, ""));
            let refuse = |cause: &str| Error::input(format!("--sbatch={word}: {cause}"));
            match name {
                "--array" => {
                    let shape = "give one range, as in 0-63, or 0-63%8 for eight at a time; to run some shards, use --shard";
                    (options.shards, options.at_once) = read_array(value).ok_or_else(|| refuse(shape))?;
                }
                "--cpus-per-task" => {
                    let cpus = value.parse().ok().filter(|cpus| (1..=1024).contains(cpus));
                    options.cpus = Some(cpus.ok_or_else(|| refuse("it takes a number from 1 to 1024"))?);
                }
                // `--quiet` is dropped: it would hide the job id, which is all that `sbatch` prints here.
                "--quiet" => {}
                "--wrap" | "--test-only" => {
                    return Err(refuse("no sweep would run; to see the scripts, use --dry-run"));
                }
                // The merge job runs after the array. So only the array needs delaying, and only the merge job needs
                // waiting for.
                "--dependency" | "--hold" => options.array.push(word),
                "--wait" => options.merge.push(word),
                _ => {
                    options.array.push(word.clone());
                    options.merge.push(word);
                }
            }
        }
        Ok(options)
    }

    /// Whether the user has chosen where the logs go.
    pub(super) fn has_output(&self) -> bool {
        self.array.iter().any(|word| word.starts_with("--output="))
    }
}

/// Joins each option to its value, whether that came after a space, after `=`, or as the next argument.
fn words(given: &[String]) -> Result<Vec<String>> {
    let mut joined: Vec<String> = Vec::new();
    for word in given.iter().map(|word| word.trim()) {
        match joined.last_mut() {
            _ if word.contains(char::is_control) => {
                return Err(Error::input("an option for sbatch must be one line"));
            }
            _ if word.starts_with('-') => joined.push(word.to_owned()),
            Some(option) => *option += &format!(" {word}"),
            None => {
                return Err(Error::input(format!(
                    "--sbatch={word}: an option starts with `-`, as in --sbatch=--time=8:00:00"
                )));
            }
        }
    }
    let tidy = |word: String| {
        let end = if word.starts_with("--") {
            word.find(['=', ' '])
        } else {
            word.char_indices().nth(2).map(|(at, _)| at)
        };
        let (name, value) = word.split_at(end.unwrap_or(word.len()));
        let name = SHORT_FORMS.iter().find(|(short, _)| *short == name).map_or(name, |(_, long)| long);
        match value.strip_prefix('=').unwrap_or(value).trim() {
            value if value.is_empty() || !name.starts_with("--") => format!("{name}{value}"),
            value => format!("{name}={value}"),
        }
    };
    Ok(joined.into_iter().map(tidy).collect())
}

/// The number of tasks in a range that starts at 0 or 1, and any limit after its `%`.
fn read_array(text: &str) -> Option<(Option<usize>, Option<usize>)> {
    let positive =
        |text: &str| text.parse::<u32>().ok().filter(|&number| number > 0).map(|number| number as usize);
    let (range, at_once) = match text.split_once('%') {
        Some((range, at_once)) => (range, Some(positive(at_once)?)),
        None => (text, None),
    };
    let shards = match range.split_once('-')? {
        ("0", last) => last.parse::<u32>().ok()? as usize + 1,
        ("1", last) => positive(last)?,
        _ => return None,
    };
    Some((Some(shards), at_once))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn read(given: &[&str]) -> Result<Options> {
        Options::read(&given.iter().map(|&word| word.to_owned()).collect::<Vec<_>>())
    }

    #[test]
    fn every_spelling_of_an_option_means_the_same() {
        let expected = read(&["--array=0-63%8", "--cpus-per-task=8", "--time=5"]).unwrap();
        assert_eq!((expected.shards, expected.at_once, expected.cpus), (Some(64), Some(8), Some(8)));
        assert_eq!(read(&["-a", "1-64%8", "-c8", "--time", "5", "-Q"]).unwrap(), expected);
        assert_eq!(read(&["--array 0-63%8", "-c 8", "--time 5", "--quiet"]).unwrap(), expected);
        assert_eq!(read(&["-p long"]).unwrap().merge, ["-plong"]);
        for wrong in ["--array=3,5", "--array=0-9%0", "-c0", "--wrap=true", "time=5", "--comment=a\nb"] {
            assert!(read(&[wrong]).is_err(), "{wrong}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn any_options_are_refused_or_never_make_the_merge_an_array(given in prop::collection::vec(r"(-a|--array|-|--|é)?[= ]?[0-9%\-é]{0,6}", 0..4)) {
            if let Ok(options) = Options::read(&given) {
                prop_assert!(options.merge.iter().all(|word| !word.starts_with("--array=") && !word.starts_with("-a")));
            }
        }
    }
}
