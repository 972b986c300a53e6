//! Runs the real binary in a folder of its own.
#![allow(dead_code)]

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::time::{Duration, Instant};

/// Names that a spreadsheet, a browser, a shell, SQL or LaTeX would take for more than text.
pub const HOSTILE: [&str; 3] = ["=1+1", "<script>", "a'; b_%"];

pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Leaves the folder for a person to look at.
    pub fn keep(self) -> PathBuf {
        self.0.keep()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// A mind for a soldier under each of the hostile names, and `hostile.toml`, which sweeps over them.
    pub fn write_hostile(&self) {
        for (name, action) in HOSTILE.iter().zip(["jab", "slash", "smash"]) {
            self.write(name, format!("kind = 'script'\nrule = [{{ do = '{action}' }}, {{ do = 'rest' }}]"));
        }
        let sweep = "game = 'duel:soldier,soldier'\nepisodes = 200\nseeds = 2\ntrainer.kind = 'sarsa'\nevaluation.every = 100";
        self.write("hostile.toml", format!("{sweep}\n[sweep]\nopponent = {HOSTILE:?}"));
    }

    /// Copies a folder of `tests/data` in.
    pub fn copy_in(&self, fixture: &str, to: &str) {
        for (name, bytes) in files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(fixture)) {
            self.write(&format!("{to}/{name}"), bytes);
        }
    }

    /// `line` is split at spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hexgym"));
        command
            .args(line.split_whitespace())
            .current_dir(&self.0)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    /// Starts a command, and sends it a signal `pause` milliseconds after `ready` first holds.
    pub fn interrupt(&self, line: &str, name: &str, pause: u64, ready: impl Fn() -> bool) -> ExitStatus {
        let mut child = self.command(line).spawn().unwrap();
        wait_for(ready);
        std::thread::sleep(Duration::from_millis(pause));
        signal(&child, name);
        child.wait().unwrap()
    }

    /// Runs a shell script in which `hexgym` is the binary.
    pub fn shell(&self, script: &str) -> Output {
        let script = format!("hexgym() {{ '{}' \"$@\"; }}\n{script}", env!("CARGO_BIN_EXE_hexgym"));
        Command::new("sh").args(["-c", &script]).current_dir(&self.0).output().unwrap()
    }

    /// Expects the script to succeed, and returns standard output.
    #[track_caller]
    pub fn script(&self, script: &str) -> String {
        let output = self.shell(&format!("set -e\n{script}"));
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Expects success, and returns standard output.
    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> serde_json::Value {
        serde_json::from_str(&self.run(&format!("{line} --json"))).unwrap()
    }

    /// Expects exit code 2, no results, and a message with each of `parts`.
    #[track_caller]
    pub fn refused(&self, line: &str, parts: &[&str]) {
        let output = self.command(line).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(2), "{line}: {message}");
        assert!(
            output.stdout.is_empty() && parts.iter().all(|part| message.contains(part)),
            "{parts:?}: {message}"
        );
    }

    /// Every file of an output folder that must repeat exactly.
    pub fn results(&self, out: &str) -> BTreeMap<String, Vec<u8>> {
        let mut results = files(&self.path(out));
        results.retain(|name, _| !name.ends_with("timings.json") && !name.ends_with("checkpoint.bin"));
        assert!(results.contains_key("curves.csv"));
        results
    }

    /// One column of a CSV file.
    pub fn column(&self, file: &str, name: &str) -> Vec<String> {
        let rows =
            csv::Reader::from_path(self.path(file)).unwrap().into_deserialize::<BTreeMap<String, String>>();
        rows.map(|row| row.unwrap()[name].clone()).collect()
    }

    /// The episodes that the first seed of the run in `out` has saved.
    pub fn trained(&self, out: &str) -> u64 {
        let checkpoint = format!("{out}/seed-0/checkpoint.bin");
        if !self.path(&checkpoint).exists() {
            return 0;
        }
        self.json(&format!("check {checkpoint}"))["summary"]
            .to_string()
            .split(' ')
            .nth(1)
            .unwrap()
            .parse()
            .unwrap()
    }
}

pub fn signal(child: &Child, name: &str) {
    assert!(
        Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap().success()
    );
}

pub fn wait_for(condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(120), "gave up waiting");
        std::thread::sleep(Duration::from_millis(2));
    }
}

pub fn files(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut found = BTreeMap::new();
    for entry in std::fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            found.extend(
                files(&entry.path()).into_iter().map(|(inner, bytes)| (format!("{name}/{inner}"), bytes)),
            );
        } else {
            found.insert(name, std::fs::read(entry.path()).unwrap());
        }
    }
    found
}
