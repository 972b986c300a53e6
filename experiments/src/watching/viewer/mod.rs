//! A replay as one web page that needs no network. Its markup, style and scripts are in `experiments/viewer`.

mod frames;

use crate::watching::Replay;
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::read::ZlibEncoder;
use hexgym_env::{AnyGame, Game};
use serde_json::{Value, json};
use std::io::Read;

/// What every page starts with.
pub(crate) const MARK: &str = "<!doctype html>\n<!-- hexgym watch -->\n";

macro_rules! scripts {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../../viewer/", $name, ".js")))),*] };
}

const SCRIPTS: &[(&str, &str)] = scripts![
    "main",
    "film",
    "sight",
    "influence",
    "board",
    "timeline",
    "panels",
    "log",
    "legend",
    "marks",
    "dom"
];

/// Builds the page. The data is embedded as base64, so that no name a user chose can be read as markup.
pub(crate) fn page(replay: &Replay, game: &AnyGame) -> String {
    let (film, mut packed) = (frames::of(replay, game), Vec::new());
    ZlibEncoder::new(film.as_bytes(), Compression::default())
        .read_to_end(&mut packed)
        .expect("reading memory cannot fail");
    let address = |text| format!("data:text/javascript;base64,{}", BASE64_STANDARD.encode(text));
    let imports: Value = SCRIPTS.iter().map(|(name, text)| (*name, address(text))).collect();
    format!(
        "{MARK}<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline' data:; img-src data:\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <link rel=\"icon\" href=\"data:,\">\n<title>{title}</title>\n<style>\n{style}</style>\n{body}\
         <script type=\"application/octet-stream\" id=\"film\">{data}</script>\n\
         <script type=\"importmap\">{imports}</script>\n<script type=\"module\">import \"main\";</script>\n</html>\n",
        title = html_escape::encode_safe(&game.spec().name),
        style = include_str!("../../../viewer/style.css"),
        body = include_str!("../../../viewer/body.html"),
        data = BASE64_STANDARD.encode(packed),
        imports = json!({"imports": imports}),
    )
}
