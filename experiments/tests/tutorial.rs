//! The tutorial's commands are run as written, and must print what it shows.

mod common;

use common::Sandbox;

#[test]
fn the_tutorial_prints_what_it_shows() {
    let sandbox = Sandbox::new();
    let pieces: Vec<&str> = include_str!("../../docs/tutorial.md").split("```").collect();
    let (mut printed, mut shown) = (String::new(), 0);
    for [prose, block] in pieces.as_chunks().0 {
        match block.split_once('\n').unwrap() {
            ("sh", script) => printed = sandbox.script(script),
            // The sentence before a file ends with its name.
            ("toml", contents) => sandbox.write(prose.rsplit('`').nth(1).unwrap(), contents),
            ("text", lines) => {
                for line in lines.lines() {
                    assert!(printed.contains(line), "{line}\nis not in\n{printed}");
                    shown += 1;
                }
            }
            (language, _) => panic!("the tutorial has a block of {language}, which is not run"),
        }
    }
    assert!(shown > 0);
    for mentioned in [
        "duel/curves.svg",
        "duel.html",
        "knight/out/seed-0/mind.json",
        "compare/report/index.html",
        "compare/report/curves.svg",
        "compare/report/ranking.tex",
        "studies/cliff/claims.csv",
    ] {
        assert!(sandbox.path(mentioned).exists(), "{mentioned}");
    }
}
