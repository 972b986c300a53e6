//! Fingerprints, which identify files, programs and tasks by their contents and not by their names.

use crate::Registry;
use crate::experiment::bodies;
use hexgym_env::Game;
use hexgym_env::input::{Folder, Node, Source};
use std::cell::Cell;
use std::collections::BTreeSet;
use std::io::Read;
use std::path::Path;

/// A larger file that a program's command names is identified by this many of its first bytes, and its length.
const MOST_BYTES_HASHED: u64 = 64 << 20;

/// A fingerprint that is the same on every platform and in every release.
pub(crate) fn fingerprint(contents: impl AsRef<[u8]>) -> u64 {
    xxhash_rust::xxh3::xxh3_64(contents.as_ref())
}

/// The fingerprint of `contents`, in hexadecimal.
pub(crate) fn hex(contents: impl AsRef<[u8]>) -> String {
    format!("{:016x}", fingerprint(contents))
}

/// A fingerprint of every file that has been read from `folder`, and every program that has been named there.
pub(crate) fn of_inputs(folder: &Folder) -> String {
    let files = folder.files_read().into_values().map(|text| format!("{:x} ", fingerprint(&*text)));
    hex(files.chain(folder.programs_named().into_values()).collect::<String>())
}

/// A fingerprint of a shell command and the files that it names, such as its script or, after `-m`, its Python module.
/// Logs change as it runs, so a file that output is redirected to, or whose name ends in `.log`, is left out.
pub(crate) fn of_program(command: &str) -> String {
    let mut text = command.trim().to_owned();
    for (index, piece) in command.split('>').enumerate() {
        let words = words(piece);
        for (place, word) in words.iter().enumerate().skip(usize::from(index > 0)) {
            let module = (place > 0 && words[place - 1] == "-m").then(|| word.replace('.', "/") + ".py");
            let path = Path::new(module.as_deref().or(word.rsplit('=').next()).unwrap_or_default());
            if path.is_file() && path.extension().is_none_or(|ending| ending != "log") {
                let (mut start, length) = (Vec::new(), path.metadata().map_or(0, |found| found.len()));
                _ = std::fs::File::open(path)
                    .and_then(|file| file.take(MOST_BYTES_HASHED).read_to_end(&mut start));
                text += &format!("\n{length} {}", hex(start));
            }
        }
    }
    hex(text)
}

/// Splits a shell command into words. Quoted text is one word.
fn words(command: &str) -> Vec<&str> {
    let pieces = command.split(['\'', '"']).enumerate();
    let split = |(index, piece)| match index % 2 {
        0 => str::split(piece, |sign: char| sign.is_whitespace() || ";|&<()".contains(sign)).collect(),
        _ => vec![piece],
    };
    pieces.flat_map(split).filter(|word| !word.is_empty()).collect()
}

/// A fingerprint of a stored experiment's task: the game, the seat, the allies and the evaluation's opponents. Files
/// count by their contents, so moving a project keeps the task, and editing a body changes it.
pub(crate) fn of_task(settings: &Path, registry: &Registry) -> Option<String> {
    let file = Node::parse(Source::open(settings).ok()?).ok()?;
    let programs = file.get("programs").cloned();
    // Each part is loaded with an empty record of files read, so that the record then lists only its own files.
    let contents = |name: &str, load: &dyn Fn(&Node) -> Option<String>| {
        let mut file = file.clone();
        file.forget_files();
        crate::experiment::use_stored_inputs(&file).ok();
        let kind = load(&file);
        let files: BTreeSet<u64> =
            file.folder().files_read().into_values().map(|text| fingerprint(&*text)).collect();
        let program = programs.as_ref().and_then(|programs| Some(programs.get(name)?.to_toml()));
        format!("{} {files:?} {program:?}", kind.filter(|_| !files.is_empty()).unwrap_or(name.to_owned()))
    };
    let mind = |named: &Node| {
        let (name, weight) =
            (named.get("mind").unwrap_or(named).text().unwrap_or_default(), named.get("weight"));
        let is_first_veteran = Cell::new(false);
        let load = |file: &Node| {
            let own = registry.minds.load(name, file.folder(), None).ok()?.file();
            is_first_veteran.set(
                file.folder().is_version_1() && leans_on_veteran(own.as_ref().map_or(name, |own| own.text())),
            );
            Some(String::new())
        };
        format!("{} {:?} {}", contents(name, &load), weight.map(Node::to_toml), is_first_veteran.get())
    };
    let name = file.get("game")?.text().ok()?;
    let game =
        |file: &Node| Some(bodies::load_game(registry, name, file.folder(), None).ok()?.spec().name.clone());
    let options: Vec<&str> = name.split('+').skip(1).collect();
    let opponents = file.get("evaluation").and_then(|evaluation| evaluation.get("opponent"));
    let opponents: BTreeSet<String> = opponents.map_or(&[][..], Node::one_or_many).iter().map(mind).collect();
    let place = ["seat", "body"].map(|key| file.get(key).map(Node::to_toml));
    Some(hex(format!(
        "{} {options:?} {place:?} {:?} {opponents:?}",
        contents(name, &game),
        file.get("ally").map(mind)
    )))
}

/// Whether a mind with this name or file text may use `veteran`, as a faction mind does by default. The `veteran` of
/// the release that wrote format version 1 played differently, so it counts as another opponent.
fn leans_on_veteran(text: &str) -> bool {
    text.contains("veteran") || text.contains("faction")
}
