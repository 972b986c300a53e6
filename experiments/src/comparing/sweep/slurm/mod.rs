//! Submits a sweep to Slurm as a job array of shards, followed by a job that merges their results.

mod options;

pub(crate) use options::Options;

use crate::base::{Error, Lock, Result, posix_word, store};
use std::path::Path;
use std::process::{Command, Stdio};

/// The start of every script. An existing file is overwritten only if it starts with this.
const MARK: &str = "#!/bin/sh\n#SBATCH --job-name=hexgym-";

/// The two batch scripts.
pub(crate) struct Scripts<'a> {
    pub array: String,
    pub merge: String,
    folder: &'a Path,
    options: &'a Options,
}

impl<'a> Scripts<'a> {
    /// Builds the scripts, which go in `folder` with their logs. `launcher` is the command that starts this program.
    /// `arguments` are what `hexgym sweep` needs to run the whole sweep from the working directory.
    pub fn new(
        folder: &'a Path,
        launcher: &[String],
        arguments: &[String],
        jobs: usize,
        threads: usize,
        options: &'a Options,
    ) -> Result<Self> {
        let lost = |cause| Error::Failed(format!("cannot tell where this program runs: {cause}"));
        let quoted =
            |words: &[String]| words.iter().map(|word| posix_word(word)).collect::<Vec<_>>().join(" ");
        let program = match launcher {
            [] => posix_word(&std::env::current_exe().map_err(lost)?.to_string_lossy()),
            words => quoted(words),
        };
        let directory = std::env::current_dir().map_err(lost)?;
        let (logs, directory) =
            (directory.join(folder).display().to_string(), posix_word(&directory.to_string_lossy()));
        let (arguments, cpus) = (quoted(arguments), options.cpus.unwrap_or(threads));
        // `log` is the log file's name, first with Slurm's placeholders and then with shell variables.
        let script = |job: &str, log: [&str; 2], own: &[String], shard: &str| {
            // Slurm reports in this log why it ended a job. `--output` cannot take a path with a backslash or a
            // newline, so such a path keeps Slurm's default.
            let output = (!logs.contains(['\\', '\n']))
                .then(|| format!("--output={}/{}.log", logs.replace('%', "%%"), log[0]));
            let usual =
                [format!("--cpus-per-task={cpus}"), "--ntasks=1".to_owned(), "--open-mode=append".to_owned()];
            let directives: String =
                usual.iter().chain(&output).chain(own).map(|option| directive(option)).collect();
            let redirect = if options.has_output() {
                String::new()
            } else {
                format!("exec >>{}/\"{}.log\" 2>&1\n", posix_word(&logs), log[1])
            };
            format!(
                "{MARK}{job}\n{directives}{redirect}cd {directory} || exit\nexec {program} sweep --threads {threads} {shard}{arguments}\n"
            )
        };
        let at_once = options.at_once.map_or(String::new(), |at_once| format!("%{at_once}"));
        let array = script(
            &format!("sweep\n#SBATCH --array=0-{}{at_once}", jobs - 1),
            ["shard-%A-%a", "shard-$SLURM_ARRAY_JOB_ID-$SLURM_ARRAY_TASK_ID"],
            &options.array,
            &format!("--shard \"$SLURM_ARRAY_TASK_ID/{jobs}\" "),
        );
        // The last shard normally merges, but shards that end together on different nodes may each miss the other's
        // last files. This job covers that case.
        let merge = script(
            "merge\n#SBATCH --kill-on-invalid-dep=yes",
            ["merge-%j", "merge-$SLURM_JOB_ID"],
            &options.merge,
            "",
        );
        Ok(Self { array, merge, folder, options })
    }

    /// Writes and submits the scripts. Returns the job ids of the array and of the merge.
    pub fn submit(&self) -> Result<[String; 2]> {
        let _lock = Lock::wait(self.folder)?;
        let [array, merge] =
            ["shards.sh", "merge.sh"].map(|name| Path::new(".").join(self.folder).join(name));
        store::replace(&array, MARK, &self.array)?;
        store::replace(&merge, MARK, &self.merge)?;
        let array = sbatch(&array, &self.options.array)?;
        // `afterok` cancels the merge job if the array fails or is cancelled. That job runs the whole sweep's command,
        // so it would otherwise train every unfinished run by itself.
        match sbatch(&merge, &[&self.options.merge[..], &[format!("--dependency=afterok:{array}")]].concat())
        {
            Ok(merge) => Ok([array, merge]),
            Err(error) => {
                Err(Error::Failed(format!("{error}; the shards are job {array}, and the last to end merges")))
            }
        }
    }
}

/// Formats an option as an `#SBATCH` line. `sbatch` reads quotes and backslashes there much as a shell does.
fn directive(option: &str) -> String {
    if option.contains([' ', '\'', '"', '\\', '#']) {
        format!("#SBATCH \"{}\"\n", option.replace('\\', "\\\\").replace('"', "\\\""))
    } else {
        format!("#SBATCH {option}\n")
    }
}

/// Submits a script, and returns its job id. `options` are in the script too, but are repeated on the command line
/// because `SBATCH_` environment variables override a script's.
fn sbatch(script: &Path, options: &[String]) -> Result<String> {
    let output =
        Command::new("sbatch").arg("--parsable").args(options).arg(script).stderr(Stdio::inherit()).output();
    let output = output.map_err(|cause| Error::Failed(format!("cannot run Slurm's sbatch: {cause}")))?;
    // On a federation of clusters, `sbatch` prints `ID;CLUSTER`.
    let printed = String::from_utf8_lossy(&output.stdout);
    match printed.lines().last().and_then(|line| line.split(';').next()) {
        Some(job) if output.status.success() => Ok(job.trim().to_owned()),
        Some(job) => Err(Error::Failed(format!("sbatch reports that job {} did not succeed", job.trim()))),
        None => Err(Error::Failed(format!("sbatch did not take {}", script.display()))),
    }
}
