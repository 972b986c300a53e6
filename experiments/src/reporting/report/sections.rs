//! What a report says about training runs.

use super::{ReportSettings, archives, costs, effects, pairs, profiles};
use crate::base::{Registry, Result, count, counted};
use crate::comparing::ranking::Cost;
use crate::comparing::{
    Comparison, Key, Metric, SCORED_AGAINST, Standing, Status, SweepFolder, failure_table, ranking,
};
use crate::figures::{Row, Section, Table, chart};
use crate::reporting::{Experiments, Trained};
use crate::running::{Point, experiment};
use crate::stats::Scores;
use hexgym_env::input::unknown;
use hexgym_trainers::parallel;

const MOST_TASKS_CHARTED: usize = 12;

/// Groups the experiments by task and makes a section for each, since scores on different tasks are not comparable.
pub(super) fn experiments(
    title: &str,
    all: Vec<Trained>,
    registry: &Registry,
    settings: &ReportSettings,
) -> Result<Vec<Section>> {
    settings.check_count(all.iter().map(|trained| trained.name.clone()))?;
    let mut tasks: Vec<(_, Vec<Trained>)> = Vec::new();
    for (index, mut trained) in all.into_iter().enumerate() {
        trained.name = settings.names.get(index).cloned().unwrap_or(trained.name);
        let task = experiment::task_fingerprint(&trained.settings_path, registry);
        match tasks.iter_mut().find(|(known, _)| *known == task) {
            Some((_, alike)) => alike.push(trained),
            None => tasks.push((task, vec![trained])),
        }
    }
    let metric = settings.metric.clone().map_or_else(Metric::default, Metric::from);
    let (count, title) = (tasks.len(), settings.title.as_deref().unwrap_or(title));
    let one_task = |(number, (_, alike)): (usize, (_, Vec<Trained>))| {
        let archives = archives::read(&alike)?;
        let title = if count > 1 { format!("{title}: task {number} of {count}") } else { title.to_owned() };
        let experiments = Experiments::new(
            &title,
            if settings.names.is_empty() { "experiment" } else { "method" },
            alike,
            metric.column(),
        );
        let mut about = scoring(&metric, &experiments);
        about.extend(experiments.place().map(|place| format!(" The game is {place}.")));
        if experiments.unfinished() > 0 {
            let runs = counted(experiments.unfinished(), "run");
            about +=
                &format!(" Unfinished: {runs} still to end. Each experiment counts by its furthest runs.");
        }
        if count > 1 {
            about += " The experiments were not all scored on the same game, bodies and opponent, going by the \
                      contents of their files, so each task is ranked apart.";
            about += &experiments.origins();
        }
        let mut section = section(&experiments, &metric, &ranked(&experiments, &metric)?, about, settings)?;
        archives::add(&mut section, &archives);
        Ok(section)
    };
    (1..).zip(tasks).map(one_task).collect()
}

pub(super) fn sweep(folder: &SweepFolder, settings: &ReportSettings) -> Result<Section> {
    let manifest = &folder.manifest;
    let metric = &settings.metric.clone().map_or(manifest.metric.clone(), Metric::from);
    let fresh = folder.runs_of_the_best();
    let folder = &folder.measured_by(metric);
    let standings = ranked(folder, metric)?;
    let failures = folder.failures(folder.runs().chain(fresh.clone()));
    let unfinished =
        folder.present_runs().chain(fresh).filter(|&run| folder.status(run) == Status::Unfinished).count()
            + manifest.trials_left() * manifest.grid.tasks * manifest.seeds;
    let mut about = format!("{}. ", manifest.size());
    if let Some(search) = &manifest.search {
        about += &format!("TPE proposed them in rounds of {}. ", search.round);
    }
    if manifest.rungs > 1 {
        let (halving, rungs) = (manifest.halving, manifest.rungs);
        about += &format!(
            "One in {halving} goes on from each of {rungs} rungs, and those that went further rank higher. "
        );
    }
    if unfinished > 0 {
        about += &format!(
            "Unfinished: {} still to end. Each setting counts by its furthest runs, and the further ones rank higher. ",
            counted(unfinished, "run")
        );
    }
    if !failures.is_empty() {
        about += &format!("The figures leave out {} that failed. ", counted(failures.len(), "run"));
    }
    about += &scoring(metric, folder);
    let fresh = folder.fresh_scores(&standings, metric);
    about.extend(fresh.as_ref().map(|fresh| format!(" {}", on_fresh_seeds(fresh))));
    let named = settings.rename(folder)?;
    let mut section = section(&named, metric, &standings, about, settings)?;
    if let Some(fresh) = fresh {
        let mut table = Table::new(["method", "runs", "iqm", "low", "high", SCORED_AGAINST]);
        let row = Row::of([named.grid().method_label(standings[0].method)]).with(fresh.runs());
        table.add(row.estimate(fresh.estimate(), 3).with(&*standings[0].against));
        let caption = "The first of the ranking, trained again. Having been picked as the best does not flatter this score.";
        section.table("fresh", "On fresh seeds", caption, table);
    }
    effects::add(&mut section, folder, metric);
    if !failures.is_empty() {
        let table = failure_table(folder, &failures);
        section.table("failures", "Failed runs", "Running the sweep again retries them.", table);
    }
    Ok(section)
}

pub(crate) fn on_fresh_seeds(fresh: &Scores) -> String {
    let (estimate, runs) = (fresh.estimate(), counted(fresh.runs(), "run"));
    let interval = estimate.in_brackets(|bound| format!("{bound:.3}"));
    format!("Trained again in {runs} on fresh seeds, the first scores {:.3}{interval}.", estimate.value)
}

/// Why a sweep has no best method.
pub(crate) const RANKED_APART: &str = "The methods were scored against different opponents, so they are ranked apart and \
                                       none is the best. To compare them, give them one `evaluation.opponent`.";

/// Ranks the methods. Fails if no run has the metric's column.
fn ranked(comparison: &dyn Comparison, metric: &Metric) -> Result<Vec<Standing>> {
    let standings = ranking::rank(comparison, metric);
    let mut known: Vec<String> = Vec::new();
    let mut note = |_, points: &[Point]| {
        let figures = points[0].figures.iter().map(|(name, _)| name.as_str());
        for name in ["value", "wins", "draws", "losses"].into_iter().chain(figures) {
            if !known.iter().any(|earlier| earlier == name) {
                known.push(name.to_owned());
            }
        }
    };
    if standings.is_empty() {
        (0..comparison.grid().settings).for_each(|setting| comparison.each_run(setting, &mut note));
    }
    if known.is_empty() || known.iter().any(|name| name == metric.column()) {
        return Ok(standings);
    }
    Err(unknown("column", metric.column(), known).about("--metric").into())
}

fn scoring(metric: &Metric, comparison: &dyn Comparison) -> String {
    let grid = comparison.grid();
    let tasks: Vec<&str> = grid.keys.iter().filter(|key| key.task).map(|key| key.name.as_str()).collect();
    let score = ranking::scored(&metric.in_words(), &ranking::against(comparison, 0..grid.settings));
    let direction = if metric.lower_is_better() { ", and lower is better" } else { "" };
    let pooled = (grid.tasks > 1)
        .then(|| format!(" Scores are pooled over {} tasks ({}).", grid.tasks, tasks.join(", ")));
    format!("A run's score is its {score}{direction}.{}{}", metric.definition(), pooled.unwrap_or_default())
}

fn section(
    comparison: &dyn Comparison,
    metric: &Metric,
    standings: &[Standing],
    about: String,
    settings: &ReportSettings,
) -> Result<Section> {
    without_curves(comparison, metric, standings, about, |section| {
        add_curves(section, comparison, metric, standings);
        let mut wanted = [Cost::Decisions].into_iter().chain(settings.seconds.then_some(Cost::CpuSeconds));
        wanted.try_for_each(|cost| costs::add(section, comparison, metric, standings, cost))
    })
}

/// A section on the methods' final scores. If there are any, `add_details` adds what follows their ranking.
pub(crate) fn without_curves(
    comparison: &dyn Comparison,
    metric: &Metric,
    standings: &[Standing],
    about: String,
    add_details: impl FnOnce(&mut Section) -> Result<()>,
) -> Result<Section> {
    let verdict = pairs::verdict(comparison, metric, standings);
    let (grid, mut section) = (comparison.grid(), Section::new(comparison.title(), verdict + &about));
    section.about.extend(ranking::untrained_notice(comparison, standings).map(|notice| format!(" {notice}")));
    let caption = "The interquartile mean (IQM) of the runs' scores, with a 95% interval over seeds. \
                   There is no interval for fewer than three runs, or where the middle scores are all equal.";
    section.table("ranking", "Ranking", caption, ranking::table(grid, standings));
    if standings.is_empty() {
        return Ok(section);
    }
    let (leaders, shown) = chart::first_rows(standings);
    let label = |standing: &Standing| {
        let behind =
            (standing.progress < leaders[0].progress).then(|| format!(" (at {})", count(standing.episodes)));
        standing.label(grid, standings) + &behind.unwrap_or_default()
    };
    let labels: Vec<String> = leaders.iter().map(label).collect();
    let rows: Vec<_> =
        labels.iter().cloned().zip(leaders.iter().map(|standing| standing.scores.estimate())).collect();
    let score =
        ranking::scored(&metric.in_words(), ranking::best(standings).map_or("", |best| &best.against));
    let svg = chart::intervals("Interquartile mean", &score, &rows, None);
    section.figure("scores", &format!("Each bar is a 95% interval over seeds.{shown}"), svg);
    add_details(&mut section)?;
    profiles::add(&mut section, metric, leaders, &labels);
    pairs::add(&mut section, comparison, metric, leaders, &labels);
    Ok(section)
}

fn add_curves(section: &mut Section, comparison: &dyn Comparison, metric: &Metric, standings: &[Standing]) {
    let (grid, (leaders, shown)) = (comparison.grid(), chart::first_rows(standings));
    let caption = format!("At each point, the IQM and 95% interval of the runs that have reached it.{shown}");
    section.figure("curves", &caption, ranking::chart(comparison, metric, leaders, None).legible_svg());
    for task in (0..grid.tasks.min(MOST_TASKS_CHARTED)).filter(|_| grid.tasks > 1) {
        let leaders = &leaders[..leaders.len().min(chart::MOST_LINES)];
        let caption =
            format!("The first {} of the ranking, in task {} of {}.", leaders.len(), task + 1, grid.tasks);
        let svg = ranking::chart(comparison, metric, leaders, Some(task)).svg();
        section.figure(&format!("curves-task-{}", task + 1), &caption, svg);
    }
    if grid.tasks > 1 {
        let table = by_task(comparison, standings);
        section.table("tasks", "Each task", "The same figures, task by task.", table);
    }
}

fn by_task(comparison: &dyn Comparison, standings: &[Standing]) -> Table {
    let grid = comparison.grid();
    let keys = grid.keys.iter().map(Key::column);
    let mut table =
        Table::new(Row::of(["rank"]).and(keys).and(["runs", "iqm", "low", "high", SCORED_AGAINST]).0);
    let rows = |standing: &Standing| {
        let row = |(task, setting)| {
            let scores = standing.scores.task(task);
            let row = Row::of([standing.rank]).and(grid.keys.iter().map(|key| key.cell_in(setting)));
            row.with(scores.runs()).estimate(scores.estimate(), 3).with(comparison.against(setting)).0
        };
        grid.settings_of(standing.method).enumerate().map(row).collect::<Vec<_>>()
    };
    table.rows = parallel::map(standings, rows).into_iter().flatten().collect();
    table
}
