//! Fingerprints, which identify files and programs by their contents and not by their names.

use hexgym_env::input::Folder;
use std::io::Read;
use std::path::Path;

/// At most this many bytes are hashed from each file that a program's command names. The file's length counts too.
const MOST_BYTES_HASHED: u64 = 64 << 20;

/// A fingerprint that is the same on every platform and in every release.
pub(crate) fn fingerprint(contents: impl AsRef<[u8]>) -> u64 {
    xxhash_rust::xxh3::xxh3_64(contents.as_ref())
}

/// The fingerprint of `contents`, in hexadecimal.
pub(crate) fn hex(contents: impl AsRef<[u8]>) -> String {
    format!("{:016x}", fingerprint(contents))
}

/// A fingerprint of the files that were read through `folder`, and of the outside programs that it recorded.
pub(crate) fn of_inputs(folder: &Folder) -> String {
    let files = folder.files_read().into_values().map(|text| format!("{:x} ", fingerprint(&*text)));
    hex(files.chain(folder.programs_named().into_values()).collect::<String>())
}

/// A fingerprint of a shell command and the files that it names, such as its script or, after `-m`, its Python module.
/// Logs change as the program runs, so the targets of `>` and files that end in `.log` are left out.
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
