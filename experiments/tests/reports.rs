//! Reports and the database.
#![cfg(unix)]

mod common;

use common::{HOSTILE, Sandbox, files};
use rusqlite::Connection;
use rusqlite::types::FromSql;
use serde_json::json;

const HEADER: &str = "seed,episodes,decisions,wins,draws,losses,value,extra\n";

/// Each run starts at −1 and ends at its score.
fn write_curves(sandbox: &Sandbox, folder: &str, scores: &[f64]) {
    let rows = (0..)
        .zip(scores)
        .map(|(seed, score)| format!("{seed},0,0,0,0,9,-1,\n{seed},10,7,5,0,4,{score},{seed}\n"));
    sandbox.write(&format!("{folder}/curves.csv"), HEADER.to_owned() + &rows.collect::<String>());
}

fn query<T: FromSql>(sandbox: &Sandbox, sql: &str) -> Vec<T> {
    let database = Connection::open(sandbox.path("db")).unwrap();
    database.prepare(sql).unwrap().query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

#[test]
fn figures_match_a_case_worked_by_hand() {
    let sandbox = Sandbox::new();
    write_curves(&sandbox, "low", &[0.1, 0.2, 0.5, 1.0]);
    write_curves(&sandbox, "high", &[0.9, -1.0, 0.5, 0.7]);
    let section = &sandbox.json("report low high")["sections"][0];
    assert_eq!(sandbox.column("report/ranking.csv", "experiment"), ["high", "low"]);
    assert_eq!(sandbox.column("report/ranking.csv", "iqm"), ["0.6", "0.35"]);
    // Of the 16 pairs, `high` wins 8 and ties 1.
    assert_eq!(section["improvement"][0]["probability"], 8.5 / 16.0);
    assert!(sandbox.read("report/ranking.tex").contains("1 & high & 4 & 10 & 0.600 & $-$"));
    // The standard error of 0.1, 0.2, 0.5 and 1 is 0.2021, Student's point for 3 is 3.18, and few runs add a fifth.
    assert!(sandbox.read("report/report.md").contains("| 2 | low | 4 | 10 | 0.350 | -0.421 | 1.121 |"));
    let page = sandbox.read("report/index.html");
    assert!(page.matches("<svg").count() == 6 && !page.contains("src=") && !page.contains("href="));

    let iqm = |metric: &str| {
        sandbox.json(&format!("report high --metric {metric}"))["sections"][0]["ranking"][0]["iqm"].clone()
    };
    assert_eq!([iqm("mean(value)"), iqm("extra"), iqm("mean(extra)")], [-0.2, 1.5, 1.5]);
    sandbox.refused("report high --metric extar", &["did you mean `extra`"]);
}

#[test]
fn an_early_turning_point_is_best_and_a_run_with_none_counts_as_its_episodes() {
    let sandbox = Sandbox::new();
    for (folder, points) in [("never", ["12", ""]), ("late", ["40", "50"]), ("early", ["20", "30"])] {
        let rows = (0..).zip(points).map(|(seed, point)| format!("{seed},300,7,5,0,4,0,{point}\n"));
        let header = HEADER.replace("extra", "turning_point");
        sandbox.write(&format!("{folder}/curves.csv"), header + &rows.collect::<String>());
    }
    write_curves(&sandbox, "without", &[0.1]);
    sandbox.run("report never late early without --metric turning_point");
    assert_eq!(sandbox.column("report/ranking.csv", "experiment"), ["early", "late", "never"]);
    assert_eq!(sandbox.column("report/ranking.csv", "iqm"), ["25.0", "45.0", "156.0"]);
}

#[test]
fn methods_take_the_names_given_in_their_order() {
    let sandbox = Sandbox::new();
    write_curves(&sandbox, "low", &[0.1]);
    write_curves(&sandbox, "high", &[0.9]);
    sandbox.run("report low high --name Theirs --name <Ours> --title Duels");
    assert_eq!(sandbox.column("report/ranking.csv", "method"), ["<Ours>", "Theirs"]);
    let figure = sandbox.read("report/curves.svg");
    assert!(["Duels", "1. &lt;Ours&gt;", "2. Theirs"].iter().all(|text| figure.contains(text)));
    sandbox.refused("report low high --name Ours", &["each of the 2 methods", "low; high"]);

    let keys = "trainer.kind = ['sarsa', 'phc']\nopponent = ['random', 'prefer:rest']";
    let sweep =
        format!("game = 'duel:soldier,soldier'\nepisodes = 500\nevaluation.every = 500\n[sweep]\n{keys}");
    sandbox.write("s.toml", sweep);
    sandbox.run("sweep s.toml");
    sandbox.run("report out --out plain");
    sandbox.run("report out --out named --name SARSA --name PHC");
    for (table, key) in [("ranking", "trainer.kind"), ("tasks", "trainer.kind"), ("fresh", "method")] {
        let [plain, named] = ["plain", "named"].map(|folder| format!("{folder}/{table}.csv"));
        let kinds: Vec<String> = sandbox.column(&plain, key).iter().map(|kind| kind.to_uppercase()).collect();
        assert_eq!(sandbox.column(&named, "method"), kinds);
        assert_eq!(sandbox.column(&named, "iqm"), sandbox.column(&plain, "iqm"));
    }
    sandbox.refused("report out low --title Both", &["one comparison"]);
}

#[test]
fn a_keys_effect_pools_the_runs_that_have_each_value() {
    let sandbox = Sandbox::new();
    let sweep = "[sweep]\ntrainer.kind = ['sarsa', 'phc', 'q-learning']\ntrainer.alpha = { from = 0.01, to = 1, steps = 2, scale = 'log' }";
    sandbox.write(
        "s.toml",
        format!("game = 'duel:soldier,soldier'\nepisodes = 500\nevaluation.every = 500\n{sweep}"),
    );
    sandbox.run("sweep s.toml");
    let effects = &sandbox.json("report out")["sections"][0]["effects"];
    let finals: Vec<f64> = sandbox
        .column("out/curves.csv", "value")
        .iter()
        .skip(1)
        .step_by(2)
        .map(|value| value.parse().unwrap())
        .collect();
    for (row, value, runs) in [(1, json!("phc"), &[2, 3][..]), (4, json!(1), &[1, 3, 5])] {
        let mean = runs.iter().map(|&run| finals[run]).sum::<f64>() / runs.len() as f64;
        assert!(
            effects[row]["value"] == value && (effects[row]["iqm"].as_f64().unwrap() - mean).abs() < 1e-6
        );
    }
    assert!(sandbox.read("out/report/effect-2.svg").contains("Effect of trainer.alpha"));
}

#[test]
fn what_is_not_results_is_refused_and_no_file_of_the_users_is_replaced() {
    let sandbox = Sandbox::new();
    write_curves(&sandbox, "run", &[0.1]);
    sandbox.write("paper/figure.svg", "mine");
    sandbox.write("bad/curves.csv", format!("{HEADER}0,0,0,0,0,9,high,\n"));
    for (folder, cause) in [
        ("lost", "does not exist"),
        ("paper", "no results"),
        ("run/curves.csv", "is a file"),
        ("bad", "curves.csv:2: `value` is not a number"),
    ] {
        sandbox.refused(&format!("report run {folder}"), &[cause]);
        sandbox.refused(&format!("export run {folder} --sqlite db"), &[cause]);
    }
    sandbox.refused("report run --out paper", &["figure.svg"]);
    sandbox.refused("report run --out run", &["curves.csv"]);
    sandbox.refused("export run --sqlite run/curves.csv", &["not a database that hexgym wrote"]);
    Connection::open(sandbox.path("theirs")).unwrap().execute("CREATE TABLE notes (text)", []).unwrap();
    sandbox.refused("export run --sqlite theirs", &["not a database that hexgym wrote"]);
    assert!(!sandbox.path("db").exists() && !sandbox.path("report").exists());

    sandbox.run("report run --out page");
    write_curves(&sandbox, "other", &[0.2]);
    sandbox.write("page/improvement.csv", "mine");
    sandbox.refused("report run other --out page", &["improvement.csv"]);
    sandbox.run("report other --out page");
    assert_eq!(sandbox.read("page/improvement.csv"), "mine");
}

#[test]
fn hostile_names_stay_text_in_every_output() {
    let sandbox = Sandbox::new();
    sandbox.write_hostile();
    sandbox.script(
        r#"hexgym sweep hostile.toml
        hexgym tournament duel:soldier,soldier =1+1 '<script>' "a'; b_%" --episodes 10 --out league
        hexgym balance soldier brute --mind '<script>' --episodes 10 --out bodies
        hexgym report out league --out page
        hexgym export out league --sqlite db"#,
    );
    let written =
        ["out", "league", "bodies", "page"].into_iter().flat_map(|folder| files(&sandbox.path(folder)));
    for (name, bytes) in written {
        let text = String::from_utf8_lossy(&bytes);
        match name.rsplit('.').next().unwrap() {
            "html" | "svg" | "md" => assert!(!text.contains("<script"), "{name}"),
            "tex" => assert!(!text.replace("\\_", "").replace("\\%", "").contains(['_', '%', '<']), "{name}"),
            "csv" => {
                // The reader fails on a row whose length differs from the header's.
                let rows =
                    csv::ReaderBuilder::new().has_headers(false).from_reader(&bytes[..]).into_records();
                assert!(
                    rows.map(Result::unwrap).all(|row| row.iter().all(|cell| !cell.starts_with('='))),
                    "{name}"
                );
            }
            _ => {}
        }
    }
    let page = sandbox.read("page/index.html");
    assert!(["=1+1", "&lt;script&gt;", "; b_%"].iter().all(|shown| page.contains(shown)));
    let mut opponents = sandbox.column("out/curves.csv", "opponent");
    opponents.dedup();
    assert_eq!(opponents, ["'=1+1", HOSTILE[1], HOSTILE[2]]);
    assert_eq!(
        query::<String>(&sandbox, "SELECT value FROM setting_values WHERE swept ORDER BY setting_id"),
        HOSTILE
    );
    assert_eq!(
        query::<String>(&sandbox, "SELECT mind FROM ratings ORDER BY mind"),
        [HOSTILE[1], HOSTILE[0], HOSTILE[2]]
    );
}

#[test]
fn the_database_holds_what_the_files_do_and_a_folder_exported_again_is_replaced() {
    let sandbox = Sandbox::new();
    sandbox.write_hostile();
    sandbox.run("sweep hostile.toml --set evaluation.opponent=random");
    sandbox.run("reproduce cliff --seeds 1 --out studies");
    write_curves(&sandbox, "run", &[0.1, 0.2]);
    let first = sandbox.json("export out run studies/cliff --sqlite db");
    assert_eq!(sandbox.json("export ./out/ run out --sqlite db"), first);
    let of_sweep = "FROM curves JOIN runs r ON r.id = run_id JOIN settings s ON s.id = setting_id JOIN sources o ON o.id = source_id WHERE kind = 'sweep'";
    let values =
        query::<f64>(&sandbox, &format!("SELECT value {of_sweep} AND NOT fresh ORDER BY run_id, episodes"));
    assert_eq!(
        values.iter().map(f64::to_string).collect::<Vec<_>>(),
        sandbox.column("out/curves.csv", "value")
    );
    assert_eq!(query::<i64>(&sandbox, "SELECT seed FROM runs WHERE fresh AND status = 'done'"), [2, 3]);
    assert_eq!(query::<f64>(&sandbox, "SELECT value FROM figures WHERE name = 'extra'"), [0.0, 1.0]);
    assert_eq!(query::<i64>(&sandbox, "SELECT count(*) FROM pragma_foreign_key_check"), [0]);

    let manual = include_str!("../../docs/guides/reports.md");
    let example = manual.split_once("```sql").unwrap().1.split("```").next().unwrap();
    assert!(query::<String>(&sandbox, example).contains(&"sarsa".to_owned()));
    for table in query::<String>(&sandbox, "SELECT name FROM sqlite_schema WHERE type = 'table'") {
        let row = manual.lines().rfind(|line| line.starts_with(&format!("| `{table}` |"))).unwrap();
        let columns = query::<String>(&sandbox, &format!("SELECT name FROM pragma_table_info('{table}')"));
        assert!(columns.iter().all(|column| row.contains(&format!("`{column}`"))), "{table}");
    }
}

#[test]
fn a_tournament_and_a_database_in_format_version_1_open() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("league-v1", ".");
    assert_eq!(sandbox.json("report . --out page")["sections"][0]["ratings"][0]["mind"], "prefer:slash,rest");
    assert_eq!(sandbox.json("export . --sqlite db")["rows"]["matches"], 12);
    let ratings = query::<f64>(&sandbox, "SELECT rating FROM ratings ORDER BY source_id, mind");
    assert_eq!(ratings[..3], ratings[3..]);

    sandbox.write("tournament.json", sandbox.read("tournament.json").replace("\"wins\":", "\"wins\":1"));
    sandbox.refused("report . --out page", &["altered"]);
    sandbox
        .write("tournament.json", sandbox.read("tournament.json").replace("\"version\":1", "\"version\":3"));
    sandbox.refused("report . --out page", &["a newer hexgym"]);
}

#[test]
fn unfinished_training_and_unlike_games_are_pointed_out() {
    let sandbox = Sandbox::new();
    write_curves(&sandbox, "run", &[0.1]);
    write_curves(&sandbox, "other", &[0.1]);
    let about = |settings: &str| {
        sandbox.write("run/experiment.toml", settings);
        sandbox.run("report run ./run other")
    };
    assert!(!about("seeds = 1\nepisodes = 10").contains("Unfinished"));
    assert!(about("seeds = 3\nepisodes = 10").contains("Unfinished: 2 runs"));
    assert!(about("seeds = 1\nepisodes = 20").contains("Unfinished: 1 run "));
    assert_eq!(sandbox.column("report/ranking.csv", "experiment"), ["run", "other"]);
    assert!(about("game = 'cliff'").contains("ranked apart"));
}

#[test]
fn counts_rank_as_shares_and_a_loss_ranks_lowest_first() {
    let sandbox = Sandbox::new();
    for (folder, row) in [("few", "170,0,30,0.7,0.1"), ("many", "1360,0,640,0.36,0.9")] {
        sandbox.write(
            &format!("{folder}/curves.csv"),
            format!("{}0,10,7,{row}\n", HEADER.replace("extra", "value_loss")),
        );
    }
    for (metric, scores) in
        [("wins", ["0.85", "0.68"]), ("losses", ["0.15", "0.32"]), ("value_loss", ["0.1", "0.9"])]
    {
        sandbox.run(&format!("report many few --metric {metric}"));
        assert_eq!(sandbox.column("report/ranking.csv", "experiment"), ["few", "many"]);
        assert_eq!(sandbox.column("report/ranking.csv", "iqm"), scores);
    }
}

#[test]
fn the_first_sentence_says_whether_the_lead_is_real() {
    let sandbox = Sandbox::new();
    for (seeds, verdict) in
        [(1, "too few seeds"), (2, "too few seeds"), (3, "may be luck"), (12, "is real: ")]
    {
        for (folder, least) in [("low", 0.0), ("high", 0.5)] {
            write_curves(
                &sandbox,
                folder,
                &(0..seeds).map(|seed| least + 0.01 * f64::from(seed)).collect::<Vec<_>>(),
            );
        }
        sandbox.run("report low high");
        let page = sandbox.read("report/report.md");
        let opening = page.lines().find(|line| line.contains("A run's score")).unwrap();
        assert!(
            opening.split(". ").next().unwrap().contains(verdict)
                && opening.contains("Value is the mean reward")
        );
        assert_eq!(sandbox.column("report/improvement.csv", "low")[0].is_empty(), seeds < 3);
    }
}

#[test]
fn a_long_table_is_whole_in_every_form() {
    let sandbox = Sandbox::new();
    let folders: Vec<String> = (0..230).map(|index| format!("run-{index}")).collect();
    folders.iter().for_each(|folder| write_curves(&sandbox, folder, &[0.5]));
    sandbox.run(&format!("report {}", folders.join(" ")));
    for file in ["ranking.tex", "ranking.csv", "report.md", "index.html"] {
        let text = sandbox.read(&format!("report/{file}"));
        assert!(folders.iter().all(|folder| text.contains(folder)), "{file}");
    }
}
