//! Compares WereWoLF and WereSARSA with their component learners, on equal budgets.

use super::Claim;
use super::runner::{Arm, StudyRunner, mean};
use crate::base::Result;
use crate::figures::Chart;

pub(super) fn judge(runner: &StudyRunner) -> Result<Vec<Claim>> {
    let arms = runner.train(|_| Ok(Vec::new()))?;
    for (index, solved) in arms.iter().take_while(|arm| arm.name == arms[0].name).enumerate() {
        let title = format!("Soldier duels against {}", solved.versus);
        let mut chart = Chart::new(&title, "training episodes", "value (mean of runs)");
        let own = arms.iter().filter(|arm| arm.versus == solved.versus).map(|arm| arm.line("value"));
        chart.series.extend(own.chain([solved.named_line("optimum", "optimum")]));
        chart.floor = 0.4;
        let name = if index == 0 { "figure.svg" } else { &format!("figure-{}.svg", solved.versus) };
        runner.write(name, chart.svg())?;
    }
    let value =
        |name: &str| mean(arms.iter().filter(|arm| arm.name == name).map(|arm: &Arm| arm.last("value")));
    let best_of = |names: &[&str]| names.iter().map(|name| value(name)).fold(f64::MIN, f64::max);
    let alone = ["q-learning", "sarsa", "tersq", "wolf-phc"];
    Ok(vec![
        Claim::above("WereWoLF ends above WoLF-PHC", value("werewolf"), value("wolf-phc")),
        Claim::above("WereSARSA ends above SARSA", value("weresarsa"), value("sarsa")),
        Claim::above("WereWoLF ends above every learner alone", value("werewolf"), best_of(&alone)),
        Claim::above("WereSARSA ends above every learner alone", value("weresarsa"), best_of(&alone)),
        Claim::above("WereWoLF ends above WereSARSA", value("werewolf"), value("weresarsa")),
    ])
}
