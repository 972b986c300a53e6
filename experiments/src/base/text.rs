//! Laying out text for a terminal.

use hexgym_env::board::Terrain;

/// Rows as aligned columns, indented by two spaces.
pub(crate) fn columns<const N: usize>(rows: impl IntoIterator<Item = [impl AsRef<str>; N]>) -> String {
    let one_line =
        |row: [_; N]| row.iter().map(|cell| AsRef::<str>::as_ref(cell).replace('\n', " ")).collect();
    aligned(&rows.into_iter().map(one_line).collect::<Vec<_>>(), &[true; N])
}

/// Rows as columns that are each aligned left or right, as `left` says.
pub(crate) fn aligned(rows: &[Vec<String>], left: &[bool]) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..left.len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let padded = row.iter().zip(&widths).zip(left).map(|((text, width), left)| {
            let room = " ".repeat(width - text.chars().count());
            if *left { format!("  {text}{room}") } else { format!("  {room}{text}") }
        });
        format!("{}\n", padded.collect::<String>().trim_end())
    };
    rows.iter().map(line).collect()
}

/// A count with commas between its thousands.
pub(crate) fn count(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// A count with its noun, such as `1 run` or `2,000 runs`.
pub(crate) fn counted(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", count(number as u64), if number == 1 { "" } else { "s" })
}

/// Escapes the control characters that a terminal would obey, as JSON does. Newlines and tabs are kept.
pub(crate) fn inert(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for sign in text.chars() {
        match sign {
            _ if sign.is_control() && !['\n', '\t'].contains(&sign) => {
                shown += &format!("\\u{:04x}", sign as u32)
            }
            _ => shown.push(sign),
        }
    }
    shown
}

/// Puts `./` before a path that starts with `-`, so that a command cannot mistake it for an option.
pub(crate) fn path_word(path: &str) -> String {
    if path.starts_with('-') { format!("./{path}") } else { path.to_owned() }
}

/// Quotes a word so that this platform's shells read it back unchanged.
pub(crate) fn shell_word(word: &str) -> String {
    if cfg!(windows) { windows_word(word) } else { posix_word(word) }
}

/// Uses double quotes, which both `cmd` and PowerShell accept. PowerShell needs them around any word with a comma.
fn windows_word(word: &str) -> String {
    if !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "_-./\\:+".contains(c)) {
        return word.to_owned();
    }
    // A backslash before the closing quote would escape it.
    let trailing = &word[word.trim_end_matches('\\').len()..];
    format!("\"{}{trailing}\"", word.replace('"', "\"\""))
}

pub(crate) fn posix_word(word: &str) -> String {
    let plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "_-./:,+@".contains(c));
    if plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

/// What a terrain does, in words.
pub(crate) fn terrain_effects(terrain: &Terrain) -> String {
    let entered_by: Vec<String> =
        terrain.enter.iter().map(|travel| format!("{travel:?}s").to_lowercase()).collect();
    let effects = [
        (entered_by.is_empty(), "no passage".to_owned()),
        (!entered_by.is_empty(), format!("for {}", entered_by.join("/"))),
        (terrain.opaque, "opaque".to_owned()),
        (terrain.sight > 0, format!("-{} sight", terrain.sight)),
        (terrain.ticks > 0, format!("+{} ticks to leave", terrain.ticks)),
        (terrain.cover > 0, format!("{}% cover", terrain.cover)),
        (terrain.hp != 0, format!("{:+} hp every {} ticks", terrain.hp, terrain.every)),
    ];
    let applying = effects.into_iter().filter_map(|(applies, effect)| applies.then_some(effect));
    applying.collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_for_windows_are_in_double_quotes() {
        let quoted = [r"out\seed-0", "duel:a,b", r"my runs\", "a\"b", ""].map(windows_word);
        assert_eq!(quoted, [r"out\seed-0", "\"duel:a,b\"", r#""my runs\\""#, "\"a\"\"b\"", "\"\""]);
    }
}
