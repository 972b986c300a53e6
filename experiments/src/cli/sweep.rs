//! `hexgym sweep`.

use super::options::thread_count;
use super::{Context, resumable, tell, warn};
use crate::base::{Error, Result, Stop, counted, path_word, shell_word};
use crate::comparing::sweep::slurm::{Options, Scripts};
use crate::comparing::{Key, Shard, Sweep, SweepFolder, SweepResult, ranking, sweep};
use crate::reporting::report;
use crate::running::TrainSettings;
use serde_json::json;
use std::path::PathBuf;
use std::time::Instant;

const DEFAULT_JOBS: usize = 64;
/// The most methods, and the most failures, that are printed. The files have them all.
const MOST_SHOWN: usize = 10;

/// Train every setting of a grid, a random search or a search that learns; run it again to resume
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hexgym sweep first-sweep --out runs/first
  hexgym sweep sweep.toml --dry-run
  hexgym sweep sweep.toml --out /shared/night --shard 0/4
  hexgym sweep sweep.toml --out /shared/night --slurm --threads 8 --sbatch=--time=8:00:00")]
pub(super) struct RunSweep {
    /// An experiment file with a `[sweep]` table, or a built-in sweep (see `hexgym list`)
    sweep: PathBuf,
    /// The folder to write
    #[arg(long, value_name = "DIR", default_value = "out")]
    out: PathBuf,
    /// How many runs of each setting, in place of the file's `seeds`
    #[arg(long, value_name = "N")]
    seeds: Option<u64>,
    /// How many threads; results do not depend on it [default: one for each core; in a Slurm job, 1]
    #[arg(long, value_name = "N", value_parser = thread_count())]
    threads: Option<usize>,
    /// Change one setting that is not swept; paths in it start from the working directory
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// List the runs, or with --slurm print the scripts, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Train only part K of N, counted from 0; the part that ends last merges
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Submit a Slurm job array of shards, and a job that merges after them
    #[arg(long, conflicts_with = "shard")]
    slurm: bool,
    /// How many shards the job array has [default: 64, or one for each run that can train at once if that is fewer]
    #[arg(long, value_name = "N", requires = "slurm", value_parser = clap::value_parser!(u32).range(1..))]
    jobs: Option<u32>,
    /// An option to pass to sbatch, as in --sbatch=--partition=long
    #[arg(long, value_name = "OPTION", requires = "slurm", allow_hyphen_values = true)]
    sbatch: Vec<String>,
}

impl RunSweep {
    pub fn run(&self, context: &Context) -> Result<()> {
        let (file, out, set) = (self.sweep.clone(), self.out.clone(), self.set.clone());
        let (settings, started) = (TrainSettings { file, out, seeds: self.seeds, set }, Instant::now());
        if !self.slurm && !self.dry_run {
            let result = sweep(&context.stoppable(self.threads)?, &settings, self.shard);
            return self.summarise(context, &resumable(result)?, started.elapsed().as_secs_f64());
        }
        // With `--slurm`, `--threads` applies to the submitted jobs and not to this process.
        context.stoppable(self.threads.filter(|_| !self.slurm))?.run(|session| {
            let manifest = Sweep::open(session, &settings)?.manifest;
            let folder = SweepFolder::at(&self.out, manifest);
            match self.slurm {
                true => self.submit(context, &folder),
                false => list(
                    context,
                    &folder.with_stored_rounds().caught_up(),
                    self.shard.unwrap_or(Shard::WHOLE),
                    &session.stop,
                ),
            }
        })
    }

    fn submit(&self, context: &Context, folder: &SweepFolder) -> Result<()> {
        let mut arguments = vec![format!("--out={}", self.out.display())];
        arguments.extend(self.seeds.map(|seeds| format!("--seeds={seeds}")));
        arguments.extend(self.set.iter().map(|change| format!("--set={change}")));
        arguments.extend_from_slice(&context.outside);
        arguments.extend(["--".to_owned(), self.sweep.display().to_string()]);
        let (options, jobs) = (Options::read(&self.sbatch)?, self.jobs.map(|jobs| jobs as usize));
        if let Some((jobs, shards)) = jobs.zip(options.shards).filter(|(jobs, shards)| jobs != shards) {
            return Err(Error::input(format!(
                "--jobs is {jobs}, and --sbatch=--array has {shards} tasks; give one of them"
            )));
        }
        let jobs = jobs.or(options.shards).unwrap_or(DEFAULT_JOBS).min(folder.manifest.runs_at_once());
        let (logs, threads) = (self.out.join("slurm"), self.threads.or(options.cpus).unwrap_or(1));
        let scripts = Scripts::new(&logs, context.launcher, &arguments, jobs, threads, &options)?;
        if self.dry_run {
            let json = json!({"shards": scripts.array, "merge": scripts.merge});
            return context.print(&json, &format!("{}\n{}", scripts.array, scripts.merge));
        }
        folder.claim()?;
        let [array, merge] = scripts.submit()?;
        let json = json!({"out": self.out.display().to_string(), "runs": folder.manifest.runs(), "jobs": jobs, "array_job": array, "merge_job": merge});
        let text = format!(
            "Submitted {} as job array {array}; job {merge} merges them.\nScripts and logs are in {}",
            counted(folder.manifest.runs(), "run"),
            logs.display()
        );
        context.print(&json, &text)
    }

    fn summarise(&self, context: &Context, result: &SweepResult, seconds: f64) -> Result<()> {
        let SweepResult { trained, failures, proposing_seconds, manifest, merged } = result;
        let out = self.out.display().to_string();
        let json = json!({
            "out": out,
            "settings": manifest.settings.len(),
            "runs": manifest.runs(),
            "trained": trained,
            "failed": failures.len(),
            "merged": merged.is_some(),
            "best": merged.as_ref().map(|merged| &merged.best),
            "seconds": seconds,
            "proposing_seconds": proposing_seconds,
        });
        let work = counted(*trained, if manifest.rungs > 1 { "rung" } else { "run" });
        let mut text =
            format!("{}\n  {}; trained {work} in {seconds:.1} s\n", manifest.title, manifest.size());
        match merged {
            Some(merged) if merged.standings.is_empty() => text += "No method has a result in every task.",
            Some(merged) => {
                let leaders = &merged.standings[..merged.standings.len().min(MOST_SHOWN)];
                text += &format!("\n{}\n", ranking::table(&manifest.grid, leaders).terminal());
                text.extend(
                    ranking::best(&merged.standings).is_none().then(|| format!("{}\n", report::RANKED_APART)),
                );
                text.extend(merged.untrained.as_ref().map(|notice| format!("{notice}\n")));
                text.extend(merged.fresh.as_ref().map(|fresh| report::on_fresh_seeds(fresh) + "\n"));
                text += &format!("The curves and the ranking are in {}.\n", shell_word(&out));
                text += &format!("Try next:\n  {}", context.suggest(&["report", &path_word(&out)]));
            }
            None => text += "Other shards have runs left; the one that ends last merges.",
        }
        context.print(&json, &text)?;
        failures.iter().take(MOST_SHOWN).for_each(|failure| tell("failed", failure));
        if failures.is_empty() {
            return Ok(());
        }
        let how = if self.shard.is_some() { "the sweep without --shard" } else { "the same command" };
        Err(Error::Failed(format!("{} failed; to try again, run {how}", counted(failures.len(), "run"))))
    }
}

fn list(context: &Context, folder: &SweepFolder, shard: Shard, stop: &Stop) -> Result<()> {
    let manifest = &folder.manifest;
    for run in folder.runs().filter(|&run| shard.has(run, manifest)) {
        stop.check()?;
        let status = folder.status(run).word();
        let values = Key::values(manifest.grid.keys.iter(), run.setting);
        let json =
            json!({"folder": folder.run_name(run), "seed": run.seed, "status": status, "settings": values});
        let assignments = manifest.grid.assignments(run.setting).join("  ");
        context.stream(&json, &format!("{}  {status:10}  {assignments}", folder.run_name(run)))?;
    }
    if manifest.trials_left() > 0 {
        tell(
            "note",
            &format!(
                "{} will be proposed from the results of these",
                counted(manifest.trials_left(), "more trial")
            ),
        );
    }
    if let Err(refusal) = folder.check_free() {
        warn(&refusal.to_string());
    }
    Ok(())
}
