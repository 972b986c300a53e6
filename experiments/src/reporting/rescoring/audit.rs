//! Audits every run of some methods, and ranks the methods by their worst cases.

use super::{Rescored, Scored};
use crate::base::{Result, Session, count, identity};
use crate::comparing::{AuditSettings, MatchResult, Method, MindAudit, audit_mind};
use crate::figures::{Cell, PageFolder, Row, Section, Table};
use crate::running::saving;
use crate::stats::Scores;
use std::path::{Path, PathBuf};

/// Audits every run in the folder of an experiment or a sweep, as `hexgym audit GAME FOLDER` does.
///
/// Returns the folder that it wrote, which has a page and each run's own audit, and the section of that page. The
/// section has the tables of [`evaluate_methods`](crate::evaluate_methods), and `exploiters` and `faults`.
pub fn audit_methods(
    session: &Session,
    settings: &AuditSettings,
    folder: &str,
) -> Result<(PathBuf, Section)> {
    let methods = session.run(|session| Method::all(session, &[folder.to_owned()], &settings.game))?;
    let question = identity::hex(format!("{:?} {folder}", AuditSettings { out: None, ..settings.clone() }));
    let out = settings.out.clone().unwrap_or_else(|| Path::new("audits").join(&question[..8]));
    let page = PageFolder::claim(&out, "audit")?;
    let audit = |mind: &str| {
        // A mind that has been trained further is another question, and gets another folder.
        let text =
            saving::mind_in(Path::new(mind)).and_then(|path| std::fs::read(path).ok()).unwrap_or_default();
        let name = identity::hex([question.as_bytes(), mind.as_bytes(), &text].concat());
        audit_mind(
            session,
            &AuditSettings { out: Some(out.join("runs").join(name)), ..settings.clone() },
            mind,
        )
    };
    let of_method =
        |method: &Method| method.runs.iter().map(|run| audit(&run.mind)).collect::<Result<Vec<_>>>();
    let audits = methods.iter().map(of_method).collect::<Result<Vec<_>>>()?;
    let section = session.run(|_| section(&methods, &audits))?;
    page.write(std::slice::from_ref(&section))?;
    Ok((out.clone(), section))
}

fn section(methods: &[Method], audits: &[Vec<MindAudit>]) -> Result<Section> {
    let mut panel: Vec<String> = Vec::new();
    for result in audits.iter().flatten().flat_map(|audit| &audit.panel) {
        panel.extend((!panel.contains(&result.opponent)).then(|| result.opponent.clone()));
    }
    let scored = |audit: &MindAudit| {
        let MatchResult { wins, draws, losses, value, .. } = audit.worst.result;
        let against = |name: &String| {
            audit.panel.iter().find(|own| own.opponent == *name).map_or(f64::NAN, |own| own.value)
        };
        Scored { results: [wins, draws, losses], value, values: panel.iter().map(against).collect() }
    };
    let (runs, first) = (audits.iter().map(|own| own.iter().map(scored).collect()).collect(), &audits[0][0]);
    let about = format!(
        "Each mind met a panel, and exploiters that trained against it for {} episodes. Its score is its value against the worst of those.",
        count(first.budget)
    );
    let title = format!("Audit in {}", first.game);
    let mut section =
        Rescored::new(title, "its worst opponent".to_owned(), methods, panel, runs).section(&about)?;

    let mut exploiters = Table::new(["method", "exploiter_value", "low", "high", "exploitability"]);
    let mut faults = Table::new(["method", "mind", "kind", "fault", "audit"]);
    for (method, own) in methods.iter().zip(audits) {
        let pooled = |figure: fn(&MindAudit) -> f64| Scores::new([own.iter().map(figure)]).estimate();
        let exact = pooled(|audit| audit.exploitability.unwrap_or(f64::NAN));
        exploiters.add(
            Row::of([&*method.name])
                .estimate(pooled(|audit| audit.exploiter.result.value), 3)
                .with(Cell::Interval(exact, 3)),
        );
        for audit in own {
            let rows = audit
                .findings
                .iter()
                .map(|found| [&*method.name, &audit.mind, found.kind, &found.message, &audit.out]);
            rows.for_each(|row| faults.add(Row::of(row)));
        }
    }
    let caption = "The value of each run's best exploiter and, where the solver gives it, the run's exact exploitability: IQMs with 95% intervals over seeds.";
    section.table("exploiters", "Exploiters", caption, exploiters);
    section.table(
        "faults",
        "Faults",
        "Each run's own audit has its exploiter and a replay of its worst case.",
        faults,
    );
    Ok(section)
}
