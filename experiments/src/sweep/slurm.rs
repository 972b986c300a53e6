//! A sweep as a Slurm job array of shards, and a job that merges after them.

use crate::cli::shell_word;
use crate::error::{Error, Result};
use crate::store::{self, Lock};
use std::path::Path;
use std::process::{Command, Stdio};

/// The two batch scripts.
pub(crate) struct Scripts {
    pub array: String,
    pub merge: String,
}

impl Scripts {
    /// `arguments` follow `hexgym sweep`, and run the whole sweep from the working directory.
    pub fn new(arguments: &[String], jobs: usize, threads: usize) -> Result<Self> {
        let lost = |cause| Error::Failed(format!("cannot tell where this program runs: {cause}"));
        let [program, directory] =
            [std::env::current_exe().map_err(lost)?, std::env::current_dir().map_err(lost)?]
                .map(|path| shell_word(&path.to_string_lossy()));
        let arguments = arguments.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" ");
        // No text of the user's goes in a directive, which Slurm reads by rules of its own.
        let script = |directives: &str, shard: &str| {
            format!(
                "#!/bin/sh\n{directives}\n#SBATCH --ntasks=1\n#SBATCH --cpus-per-task={threads}\n\
                 cd {directory} || exit\nexec {program} sweep --threads {threads} {shard}{arguments}\n"
            )
        };
        let array = format!(
            "#SBATCH --job-name=hexgym-sweep\n#SBATCH --output=shard-%A_%a.log\n#SBATCH --array=0-{}",
            jobs - 1
        );
        Ok(Self {
            array: script(&array, &format!("--shard \"$SLURM_ARRAY_TASK_ID/{jobs}\" ")),
            // The whole sweep finds little left to do, but makes up for a shard that ran out of time.
            merge: script("#SBATCH --job-name=hexgym-merge\n#SBATCH --output=merge-%j.log", ""),
        })
    }

    /// Writes them into `folder`, where their logs go too, and gives the two jobs' numbers.
    pub fn submit(&self, folder: &Path, options: &[String]) -> Result<[String; 2]> {
        let _lock = Lock::wait(folder)?;
        let submit = |name: &str, script: &str, more: Option<String>| {
            store::write(&folder.join(name), script)?;
            let mut sbatch = Command::new("sbatch");
            sbatch.current_dir(folder).arg("--parsable").args(options).args(more).arg(name);
            let output = sbatch.stderr(Stdio::inherit()).output();
            let output =
                output.map_err(|cause| Error::Failed(format!("cannot run Slurm's sbatch: {cause}")))?;
            // On a federation, the cluster's name follows the number.
            let printed = String::from_utf8_lossy(&output.stdout);
            match printed.lines().last().and_then(|line| line.split(';').next()) {
                Some(job) if output.status.success() => Ok(job.trim().to_owned()),
                _ => Err(Error::Failed(format!("sbatch did not take {}", folder.join(name).display()))),
            }
        };
        let array = submit("shards.sh", &self.array, None)?;
        let merge = submit("merge.sh", &self.merge, Some(format!("--dependency=afterany:{array}")));
        let merge = merge.map_err(|error| {
            Error::Failed(format!(
                "{error}; the shards are submitted as job {array}, and the last to end merges"
            ))
        })?;
        Ok([array, merge])
    }
}
