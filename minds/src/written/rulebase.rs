//! Rulebases: weighted rules, from which a script is drawn for each episode (Spronck et al., 2006).

use super::context::BindContext;
use super::script::{BoundRule, Rule};
use super::stateless::Otherwise;
use super::{Design, MOST_ITEMS, Written, items};
use crate::{AnyMind, Minds};
use hexgym_env::input::{Node, Result, Source};
use hexgym_env::{Action, Agent, Mask, Mind, Rng, Spec, View};
use std::cmp::Reverse;
use std::sync::Arc;

const MOST_WEIGHT: u32 = 1_000_000_000;

pub(crate) struct Rulebase {
    rules: Vec<Rule>,
    terms: Terms,
}

/// The settings for drawing a script from the rulebase.
#[derive(Clone)]
struct Terms {
    priorities: Vec<i32>,
    weights: Vec<u32>,
    size: usize,
    /// Whether each episode's script is sampled by weight. If false, the script is always the heaviest rules.
    draw: bool,
    /// A rule that weighs more than this is left out of scripts.
    ceiling: u32,
}

impl Design for Rulebase {
    const KEYS: &[&str] = &["rule", "size", "draw", "ceiling", "otherwise"];

    fn read(file: &Node) -> Result<Self> {
        let tables = items(file, "rule")?;
        if tables.is_empty() {
            return Err(file.error("a rulebase needs at least one `rule`"));
        }
        let rule = |(table, number)| Rule::read(table, number, &["priority", "weight"]);
        let priority = |table: &Node| table.read_or("priority", 0, |node| node.whole(-1000..=1000));
        let weight = |table: &Node| table.read_or("weight", 100, |node| node.whole(0..=MOST_WEIGHT));
        Ok(Self {
            rules: tables.iter().zip(1..).map(rule).collect::<Result<_>>()?,
            terms: Terms {
                priorities: tables.iter().map(priority).collect::<Result<_>>()?,
                weights: tables.iter().map(weight).collect::<Result<_>>()?,
                size: file.read_or("size", tables.len().div_ceil(4), |node| node.whole(1..=MOST_ITEMS))?,
                draw: file.read_or("draw", true, Node::flag)?,
                ceiling: file.read_or("ceiling", u32::MAX, |node| node.whole(0..=MOST_WEIGHT))?,
            },
        })
    }

    fn bind(&self, context: &BindContext) -> Result<AnyMind> {
        self.script(context).map(AnyMind::new)
    }
}

impl Rulebase {
    fn script(&self, context: &BindContext) -> Result<DynamicScript> {
        let rules = self.rules.iter().map(|rule| rule.bind(context)).collect::<Result<_>>()?;
        let book = Arc::new(Book { rules, terms: self.terms.clone() });
        let Terms { weights, size, ceiling, .. } = &book.terms;
        let mut script: Vec<usize> = book.eligible(weights, *ceiling).collect();
        script.sort_by_key(|&rule| Reverse(weights[rule]));
        script.truncate(*size);
        book.order(&mut script, weights);
        let (fired, otherwise) = (vec![false; weights.len()], Otherwise(context.otherwise.clone()));
        Ok(DynamicScript { undrawn: book.terms.draw, book, script, fired, otherwise })
    }
}

struct Book {
    /// The bound rules. An optional rule that does not fit this game is `None`.
    rules: Vec<Option<BoundRule>>,
    terms: Terms,
}

impl Book {
    fn eligible(&self, weights: &[u32], ceiling: u32) -> impl Iterator<Item = usize> {
        (0..self.rules.len())
            .filter(move |&rule| self.rules[rule].is_some() && (1..=ceiling).contains(&weights[rule]))
    }

    fn order(&self, script: &mut [usize], weights: &[u32]) {
        script.sort_by_key(|&rule| Reverse((self.terms.priorities[rule], weights[rule])));
    }
}

/// A rulebase bound to one agent. It records which rules fire, which is what dynamic scripting learns from.
#[derive(Clone)]
pub struct DynamicScript {
    book: Arc<Book>,
    /// The indices of the rules in the current script, in the order in which they are tried.
    script: Vec<usize>,
    /// Whether this episode's script has yet to be drawn.
    undrawn: bool,
    fired: Vec<bool>,
    otherwise: Otherwise,
}

impl DynamicScript {
    /// Reads a rulebase's file, and binds it to `agent`.
    pub fn new(source: &Source, minds: &Minds, spec: &Spec, agent: Agent) -> Result<Self> {
        let rulebase = Written::<Rulebase>::read(source, minds)?;
        rulebase.design.script(&rulebase.context(spec, agent)?)
    }

    /// The weight that the file gives each rule.
    #[must_use]
    pub fn weights(&self) -> &[u32] {
        &self.book.terms.weights
    }

    /// Samples this episode's script without replacement, using `weights` instead of the file's. Rules that
    /// weigh more than `ceiling` are left out. Call this after [`reset`](Mind::reset).
    ///
    /// # Panics
    /// Panics unless there is a weight for each rule.
    pub fn draw(&mut self, weights: &[u32], ceiling: u32, rng: &mut Rng) {
        let Self { book, script, .. } = self;
        script.clear();
        script.extend(book.eligible(weights, ceiling));
        let mut total: usize = script.iter().map(|&rule| weights[rule] as usize).sum();
        for drawn in 0..book.terms.size.min(script.len()) {
            let (mut mark, mut place) = (rng.below(total), drawn);
            while let Some(rest) = mark.checked_sub(weights[script[place]] as usize) {
                (mark, place) = (rest, place + 1);
            }
            total -= weights[script[place]] as usize;
            script.swap(drawn, place);
        }
        script.truncate(book.terms.size);
        book.order(script, weights);
        self.undrawn = false;
    }

    /// For each rule of the rulebase, whether it has fired in this episode.
    #[must_use]
    pub fn fired(&self) -> &[bool] {
        &self.fired
    }

    /// For each rule of the rulebase, whether it is in this episode's script.
    #[must_use]
    pub fn drawn(&self) -> Vec<bool> {
        (0..self.fired.len()).map(|rule| self.script.contains(&rule)).collect()
    }

    fn fire(&self, view: &dyn View) -> Option<(usize, &BoundRule, Mask)> {
        let legal = view.legal();
        self.script.iter().find_map(|&index| {
            let rule = self.book.rules[index].as_ref()?;
            Some((index, rule, rule.fire(view, legal)?))
        })
    }
}

impl Mind for DynamicScript {
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
        if self.undrawn {
            let book = self.book.clone();
            self.draw(&book.terms.weights, book.terms.ceiling, rng);
        }
        let Some((index, _, action)) = self.fire(view) else { return self.otherwise.act(view, rng) };
        self.fired[index] = true;
        action.pick(rng)
    }

    fn reset(&mut self) {
        self.undrawn = self.book.terms.draw;
        self.fired.fill(false);
        self.otherwise.reset();
    }

    fn fell_back(&self, view: &dyn View) -> bool {
        self.fire(view).is_none()
    }

    fn reason(&self, view: &dyn View) -> String {
        self.fire(view).map_or_else(|| self.otherwise.reason(view), |(_, rule, _)| rule.reason.clone())
    }

    /// Returns false if scripts are sampled, because the choice then depends on the episode's script as well as
    /// on `view`.
    fn chances(&self, view: &dyn View, chances: &mut [f64]) -> bool {
        !self.book.terms.draw
            && self.otherwise.chances(view, chances)
            && self.fire(view).is_none_or(|(.., action)| action.share_evenly(chances))
    }
}
