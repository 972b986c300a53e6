//! The number of a faction's members that have one body, as something to tune: `--tune count.enemy.cavalry=2..6`.

use super::Tunable;
use super::scenario::Scenario;
use crate::base::{Error, Result};
use hexgym_env::input::{Node, unknown};
use toml::Value;

pub(super) const PREFIX: &str = "count.";

/// Calls `edit` with the key and the table of each entry whose count can change. An entry that it leaves with a count of
/// 0 is removed.
fn each_entry(scenario: &mut Scenario, mut edit: impl FnMut(String, &mut toml::Table)) {
    let bodies = scenario.clone();
    scenario.each_list(|faction, members| {
        for entry in members.iter_mut().filter_map(Value::as_table_mut) {
            let is_plain = ["name", "at"].iter().all(|key| !entry.contains_key(*key))
                && entry.get("count").is_none_or(Value::is_integer);
            let body =
                entry.get("body").and_then(Value::as_str).and_then(|name| bodies.body(name, None).ok());
            body.filter(|_| is_plain)
                .into_iter()
                .for_each(|body| edit(format!("{PREFIX}{faction}.{}", body.name), entry));
        }
        members.retain(|entry| entry.get("count") != Some(&0.into()));
    });
}

/// Reads one `--tune` that starts with [`PREFIX`].
pub(super) fn tunable(text: &str, scenario: &Scenario) -> Result<Tunable> {
    let (key, mut entries) = (text.split('=').next().unwrap_or_default().trim(), Vec::new());
    each_entry(&mut scenario.clone(), |key, entry| {
        entries.push((key, entry.get("count").and_then(Value::as_integer).unwrap_or(1)))
    });
    match entries.iter().filter(|(own, _)| own == key).collect::<Vec<_>>()[..] {
        [(key, count)] => Ok(Tunable::new(key, *count, text.split_once('=').map(|(_, bounds)| bounds))
            .map_err(|error| error.about("--tune"))?),
        [] => Err(unknown("count", key, entries.iter().map(|(key, _)| key)).about("--tune").into()),
        _ => Err(Error::input(format!(
            "--tune: `{key}` could be any of several entries of `members`; make them one"
        ))),
    }
}

/// The scenario with the counts that `changes` gives, as in `count.enemy.cavalry = 4`.
pub(super) fn apply(mut scenario: Scenario, changes: &Node) -> Scenario {
    each_entry(&mut scenario, |key, entry| {
        let count = key.split('.').try_fold(changes, |table, part| table.get(part));
        entry.extend(count.map(|count| ("count".to_owned(), count.to_toml())));
    });
    scenario
}
