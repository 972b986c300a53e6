//! Advice for error messages, on how to fix common mistakes in TOML.

use crate::input::Source;

const SMART_QUOTES: [char; 7] = ['“', '”', '‘', '’', '„', '«', '»'];

/// The parser's `message`, with the likely cause if the line shows one.
pub(super) fn syntax_error(source: &Source, line: Option<usize>, message: &str) -> String {
    if source.name().ends_with(".json") {
        return "not valid JSON: it must start with `{`".to_owned();
    } else if source.text().contains('\0') {
        return "not valid TOML: it has NUL characters, as UTF-16 does; save it as UTF-8".to_owned();
    }
    match line.and_then(|line| on_line(source.line(line), message)) {
        Some(advice) => format!("not valid TOML: {advice}"),
        None => format!("not valid TOML: {message}"),
    }
}

fn on_line(line: &str, message: &str) -> Option<String> {
    let unseen =
        |&sign: &char| !sign.is_ascii() && (sign.is_whitespace() || "\u{200b}\u{feff}".contains(sign));
    // Ignore quoted strings and comments, where any character is allowed.
    let unquoted: String = line.split('"').step_by(2).collect();
    let code = unquoted.split('#').next().unwrap_or_default();
    if let Some(sign) = line.chars().find(unseen) {
        Some(format!("{message}; this line has U+{:04X}, which is not a plain space", sign as u32))
    } else if code.contains(SMART_QUOTES)
        || (line.contains(SMART_QUOTES) && line.matches('"').count() % 2 == 1)
    {
        Some("this line has smart quotes, as a word processor makes them; type plain ones: \"".to_owned())
    } else if line.contains('\\') && (message.contains("escape") || message.contains("unicode")) {
        Some("a backslash in double quotes starts an escape; write paths with `/`".to_owned())
    } else {
        let mut values = code.split('=').skip(1).filter_map(|rest| rest.split([',', '}', ']']).next());
        values.find_map(on_number).or_else(|| on_number(code.split_once('=')?.1))
    }
}

/// Advice on how to write `typed`, if it is a number in a form that TOML lacks, such as `70%`, `10k` or `10,000`.
pub(super) fn on_number(typed: &str) -> Option<String> {
    let typed = typed.trim();
    let (digits, suffix) = typed.split_at(typed.rfind(|sign: char| sign.is_ascii_digit())? + 1);
    let factor = match suffix.trim() {
        "%" => {
            let percent = digits.parse::<f64>().ok()?;
            return Some(format!(
                "write {percent} for {typed} in a body, and {} for a rate from 0 to 1",
                percent / 100.0
            ));
        }
        "k" | "K" => 1e3,
        "m" | "M" => 1e6,
        "" if digits.contains(',') => {
            let in_thousands =
                !digits.starts_with('0') && digits.split(',').skip(1).all(|group| group.len() == 3);
            let plain = digits.replace(',', if in_thousands { "" } else { "." }).parse::<f64>().ok()?;
            return Some(format!("write {plain} for {typed}, since a number has no commas"));
        }
        _ => return None,
    };
    let number = (digits.parse::<f64>().ok()? * factor).round();
    Some(format!("write {number} for {typed}, since a number has no suffix"))
}
