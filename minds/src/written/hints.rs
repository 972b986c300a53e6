//! Hints for a human player. They are like a script's rules, but show a message instead of acting.

use super::condition::{Condition, Test};
use super::context::BindContext;
use super::items;
use hexgym_env::input::{Folder, InputError, Node, Result, Source};
use hexgym_env::{Agent, Spec, View};

const MOST_AT_ONCE: usize = 2;

/// A file of hints, bound to one agent.
pub struct Hints {
    hints: Vec<Hint>,
    categories: Vec<String>,
    decisions: u64,
    /// For each optional hint that was left out, the reason why it does not fit this agent.
    pub left_out: Vec<InputError>,
}

struct Hint {
    when: Test,
    say: String,
    category: String,
    /// How many decisions the hint stays silent for after it is first given.
    pause: u64,
    /// How often the hint has been given since its condition was last found false.
    repeats: u32,
    /// The first decision at which the hint may be given again.
    due: u64,
}

impl Hints {
    /// The hints that the coach gives by default.
    #[must_use]
    pub fn built_in() -> Source {
        Source::new("the built-in hints", include_str!("../../data/hints.toml"), Folder::default())
    }

    /// Reads a file of hints and binds it to `agent`. An `optional` hint is left out if it uses something that
    /// the agent lacks.
    pub fn read(file: &Node, spec: &Spec, agent: Agent) -> Result<Self> {
        file.only(&["hint", "version"])?;
        file.read_or("version", 1, |node| node.whole(1..=crate::file::VERSION))?;
        file.need("hint")?;
        let (mut hints, mut categories, mut left_out) = (Vec::new(), Vec::new(), Vec::new());
        for table in items(file, "hint")? {
            table.only(&["when", "say", "category", "pause", "optional"])?;
            let (say, category) = (
                table.need("say")?.text()?.to_owned(),
                table.read_or("category", "general", Node::name)?.to_owned(),
            );
            let pause = table.read_or("pause", 2, |node| node.whole(0..=1_000_000))?;
            let optional = table.read_or("optional", false, Node::flag)?;
            if !categories.contains(&category) {
                categories.push(category.clone());
            }
            let (when, context) =
                (Condition::read(table.need("when")?)?, BindContext::new(spec, agent, None));
            match context.missing.forbidding(|| when.bind(&context)) {
                Err(cause) if optional => left_out.push(cause),
                when => hints.push(Hint { when: when?, say, category, pause, repeats: 0, due: 0 }),
            }
        }
        Ok(Self { hints, categories, decisions: 0, left_out })
    }

    /// Every category in the file.
    #[must_use]
    pub fn categories(&self) -> &[String] {
        &self.categories
    }

    /// Returns the category and the text of up to two hints that are due and whose conditions hold. Each repeat doubles
    /// a hint's pause.
    pub fn give(&mut self, view: &dyn View, wanted: impl Fn(&str) -> bool) -> Vec<[&str; 2]> {
        self.decisions += 1;
        let mut given = Vec::new();
        for hint in self.hints.iter_mut().filter(|hint| hint.due <= self.decisions && wanted(&hint.category))
        {
            if !hint.when.holds(view) {
                hint.repeats = 0;
            } else if given.len() < MOST_AT_ONCE {
                hint.due = self.decisions + 1 + (hint.pause << hint.repeats.min(32));
                hint.repeats += 1;
                given.push([hint.category.as_str(), hint.say.as_str()]);
            }
        }
        given
    }
}
