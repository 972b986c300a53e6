//! A sweep as a Slurm job array of shards, and a job that merges after them.

use crate::cli::shell_word;
use crate::error::{Error, Result};
use crate::store::{self, Lock};
use std::path::Path;
use std::process::{Command, Stdio};

/// The two batch scripts.
pub(crate) struct Scripts<'a> {
    pub array: String,
    pub merge: String,
    folder: &'a Path,
}

impl<'a> Scripts<'a> {
    /// `arguments` follow `hexgym sweep`, and run the whole sweep from the working directory. The
    /// scripts and their logs go in `folder`.
    pub fn new(folder: &'a Path, arguments: &[String], jobs: usize, threads: usize) -> Result<Self> {
        let lost = |cause| Error::Failed(format!("cannot tell where this program runs: {cause}"));
        let (program, directory) =
            (std::env::current_exe().map_err(lost)?, std::env::current_dir().map_err(lost)?);
        let [program, logs, directory] =
            [program, directory.join(folder), directory].map(|path| shell_word(&path.to_string_lossy()));
        let arguments = arguments.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" ");
        // Slurm expands `%` and `\` in any part of a log's path, so the shell opens the log instead.
        let script = |directives: &str, log: &str, shard: &str| {
            format!(
                "#!/bin/sh\n{directives}\n#SBATCH --ntasks=1\n#SBATCH --cpus-per-task={threads}\n#SBATCH --output=/dev/null\n\
                 exec >>{logs}/\"{log}.log\" 2>&1\n\
                 cd {directory} || exit\n\
                 exec {program} sweep --threads {threads} {shard}{arguments}\n"
            )
        };
        let array = script(
            &format!("#SBATCH --job-name=hexgym-sweep\n#SBATCH --array=0-{}", jobs - 1),
            "shard-$SLURM_ARRAY_JOB_ID-$SLURM_ARRAY_TASK_ID",
            &format!("--shard \"$SLURM_ARRAY_TASK_ID/{jobs}\" "),
        );
        // The whole sweep finds little left to do, but makes up for a shard that ran out of time.
        Ok(Self {
            array,
            merge: script("#SBATCH --job-name=hexgym-merge", "merge-$SLURM_JOB_ID", ""),
            folder,
        })
    }

    /// Gives the two jobs' numbers. `options` are for `sbatch`.
    pub fn submit(&self, options: &[String]) -> Result<[String; 2]> {
        let _lock = Lock::wait(self.folder)?;
        let submit = |name: &str, script: &str, more: Option<String>| {
            let path = Path::new(".").join(self.folder).join(name);
            store::write(&path, script)?;
            let output = Command::new("sbatch")
                .arg("--parsable")
                .args(options)
                .args(more)
                .arg(&path)
                .stderr(Stdio::inherit())
                .output();
            let output =
                output.map_err(|cause| Error::Failed(format!("cannot run Slurm's sbatch: {cause}")))?;
            // On a federation, the cluster's name follows the number.
            let printed = String::from_utf8_lossy(&output.stdout);
            match printed.lines().last().and_then(|line| line.split(';').next()) {
                Some(job) if output.status.success() => Ok(job.trim().to_owned()),
                _ => Err(Error::Failed(format!("sbatch did not take {}", path.display()))),
            }
        };
        let array = submit("shards.sh", &self.array, None)?;
        match submit("merge.sh", &self.merge, Some(format!("--dependency=afterany:{array}"))) {
            Ok(merge) => Ok([array, merge]),
            Err(error) => {
                Err(Error::Failed(format!("{error}; the shards are job {array}, and the last to end merges")))
            }
        }
    }
}
