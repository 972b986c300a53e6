//! Programs in C and C#, built against the header and the shared library.

use super::in_project;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Cargo builds the shared library beside the tests.
fn library_folder() -> PathBuf {
    std::env::current_exe().unwrap().parent().unwrap().to_owned()
}

fn output(command: &mut Command) -> String {
    let output = command.env("LD_LIBRARY_PATH", library_folder()).output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Builds both C programs and runs them, each behind the words of `runner`.
fn run_c_programs(runner: &[&str]) {
    let folder = tempfile::tempdir().unwrap();
    let command = |source: &str| {
        let program = folder.path().join(Path::new(source).file_stem().unwrap());
        let mut compile = Command::new("cc");
        compile
            .args(["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-I"])
            .arg(in_project("c/include"));
        output(
            compile
                .arg(in_project(source))
                .arg("-L")
                .arg(library_folder())
                .args(["-lhexgym_c", "-o"])
                .arg(&program),
        );
        let mut command = Command::new("env");
        command.args(runner).arg(program);
        command
    };
    let game = hexgym_env::games::load("skirmish-3v3").unwrap();
    let mind = in_project("minds/data/master/3v3.json");
    let mut minds = hexgym_minds::lineup(&game, &[mind.to_str().unwrap(), "veteran"]).unwrap();
    let wins = hexgym_env::gym::play(&game, &mut minds, 0, hexgym_env::Seed::new(0), 0..20).wins;
    let printed = output(command("c/examples/battle.c").arg(mind));
    assert!(
        printed.starts_with(&format!("It won {wins} of 20")) && printed.lines().count() == 3,
        "{printed}"
    );

    let read = |name| std::fs::read_to_string(in_project(&format!("minds/tests/data/{name}"))).unwrap();
    output(
        command("c/tests/misuse.c")
            .args(["table-v1.json", "network-v1.json", "tree-v1.toml", "machine-v1.toml"].map(read)),
    );
}

#[test]
fn the_example_plays_as_rust_does_and_misuse_gives_errors() {
    run_c_programs(&[]);
}

#[test]
#[ignore = "needs Valgrind: .ci/full c"]
fn both_are_clean_under_valgrind() {
    run_c_programs(&[
        "valgrind",
        "--quiet",
        "--error-exitcode=9",
        "--leak-check=full",
        "--errors-for-leak-kinds=definite,indirect",
    ]);
}

#[test]
#[ignore = "needs Mono: .ci/full c"]
fn the_example_in_c_sharp_plays_a_battle() {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("Battle.exe");
    output(
        Command::new("mcs")
            .arg("-warnaserror")
            .arg(format!("-out:{}", program.display()))
            .arg(in_project("c/examples/Battle.cs")),
    );
    let printed = output(Command::new("mono").arg(program));
    assert!(printed.starts_with("Faction 0 won") && printed.matches("  0 hp").count() >= 3, "{printed}");
}

#[test]
fn the_header_declares_exactly_the_functions_that_are_exported() {
    let names = |text: &str, before: &str| {
        let calls = text.split(before).skip(1).filter_map(|rest| rest.split_once('('));
        calls
            .map(|(name, _)| name.to_owned())
            .filter(|name| !name.contains(' '))
            .collect::<std::collections::BTreeSet<_>>()
    };
    let sources = std::fs::read_dir(in_project("c/src")).unwrap();
    let sources: String =
        sources.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    assert_eq!(
        names(include_str!("../../include/hexgym.h"), " hexgym_"),
        names(&sources, "\"C\" fn hexgym_")
    );
}
