//! Conditions and actions as genes: how they are made, changed, read and written.

use crate::evolution::battle;
use crate::evolution::situations::Situation;
use crate::support::inline::items;
use crate::support::random::Draws;
use hexgym_env::input::Result;
use hexgym_env::{Rng, Role, SenseKind};
use hexgym_minds::composed;
use serde::{Deserialize, Serialize};
use toml::Value;

/// How many random senses are tried in the search for one that tells two situations apart.
const TRIES: usize = 20;
/// In a battle, how many times an action is redrawn while it is fine-grained, such as a step in one direction.
const REDRAWS: usize = 3;

/// Clauses that must all hold.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Condition {
    /// The range clauses, at most one for each sense, sorted by sense.
    ranges: Vec<Range>,
    /// The starting mind's clauses that are not ranges, as text. Each is kept or dropped whole.
    written: Vec<String>,
}

/// The clause `low <= sense <= high`. An end with no bound is infinite.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Range {
    sense: usize,
    low: f32,
    high: f32,
}

/// The senses and actions that one group's minds are built from.
pub struct Grammar {
    role: Role,
    senses: Vec<usize>,
    /// The senses that mutation favours: those in the role's default table, and a battle's coarse senses.
    chief: Vec<usize>,
    in_battle: bool,
}

impl Range {
    fn holds(&self, situation: &Situation) -> bool {
        (self.low..=self.high).contains(&situation.senses[self.sense])
    }

    /// The complementary range, if this one has a single bound and that is a whole number.
    fn complement(self) -> Option<Self> {
        match (self.low.is_finite(), self.high.is_finite()) {
            (true, false) if self.low.fract() == 0.0 => {
                Some(Self { low: f32::NEG_INFINITY, high: self.low - 1.0, ..self })
            }
            (false, true) if self.high.fract() == 0.0 => {
                Some(Self { low: self.high + 1.0, high: f32::INFINITY, ..self })
            }
            _ => None,
        }
    }
}

impl Condition {
    pub fn size(&self) -> usize {
        self.ranges.len() + self.written.len()
    }

    /// The clauses that are held as text, each in a form that can be joined to others with `and`.
    fn written_clauses(&self) -> impl Iterator<Item = String> {
        let spell = |clause: &String| {
            if self.size() > 1 && has_or(clause) { format!("({clause})") } else { clause.clone() }
        };
        self.written.iter().map(spell)
    }

    pub fn build(&self) -> Result<composed::Condition> {
        let written = self.written_clauses().reduce(|all, clause| format!("{all} and {clause}"));
        let ranges = self.ranges.iter().map(|range| (range.sense, range.low..=range.high));
        composed::Condition::all(ranges, written.as_deref())
    }

    /// Whether the condition holds in `situation`, or `None` if that depends on its `written` clauses.
    pub fn holds(&self, situation: &Situation) -> Option<bool> {
        let in_range = self.ranges.iter().all(|range| range.holds(situation));
        (!in_range || self.written.is_empty()).then_some(in_range)
    }

    /// Whether this condition holds wherever `other` does.
    pub fn covers(&self, other: &Self) -> bool {
        let inside = |wide: &Range| {
            other
                .ranges
                .iter()
                .any(|own| own.sense == wide.sense && wide.low <= own.low && own.high <= wide.high)
        };
        self.ranges.iter().all(inside) && self.written.iter().all(|clause| other.written.contains(clause))
    }

    /// Intersects the condition with `range`. Returns false, and changes nothing, if the two contradict each other.
    fn narrow(&mut self, range: Range) -> bool {
        match self.ranges.binary_search_by_key(&range.sense, |own| own.sense) {
            Err(place) => self.ranges.insert(place, range),
            Ok(place) => {
                let own = &mut self.ranges[place];
                if own.low > range.high || range.low > own.high {
                    return false;
                }
                (own.low, own.high) = (own.low.max(range.low), own.high.min(range.high));
            }
        }
        true
    }

    /// Drops each redundant bound: one that rejects only those `situations` that the other bounds also reject.
    ///
    /// In the sampled situations, such a bound follows from the other bounds, the body or the sense's range.
    pub fn simplify<'a>(&mut self, situations: impl Iterator<Item = &'a Situation> + Clone) {
        for (place, lower) in (0..self.ranges.len()).rev().flat_map(|place| [(place, true), (place, false)]) {
            let bound = self.ranges[place];
            self.ranges[place] = match lower {
                // A test for one value, such as a category's name, is a single clause, so drop both bounds at once.
                _ if bound.low == bound.high => {
                    Range { low: f32::NEG_INFINITY, high: f32::INFINITY, ..bound }
                }
                true => Range { low: f32::NEG_INFINITY, ..bound },
                false => Range { high: f32::INFINITY, ..bound },
            };
            let let_through = |situation: &Situation| self.ranges.iter().all(|range| range.holds(situation));
            if situations.clone().any(|situation| !bound.holds(situation) && let_through(situation)) {
                self.ranges[place] = bound;
            }
        }
        self.ranges.retain(|range| range.low.is_finite() || range.high.is_finite());
    }

    /// The part of this condition that still needs testing where `known` holds, or `None` if it cannot hold there.
    pub fn given(&self, known: &Self) -> Option<Self> {
        let mut left = self.clone();
        for range in &mut left.ranges {
            let Some(sure) = known.ranges.iter().find(|sure| sure.sense == range.sense) else { continue };
            if sure.low > range.high || range.low > sure.high {
                return None;
            } else if range.low == range.high && sure.low < sure.high {
                continue;
            }
            range.low = if range.low <= sure.low { f32::NEG_INFINITY } else { range.low };
            range.high = if range.high >= sure.high { f32::INFINITY } else { range.high };
        }
        left.ranges.retain(|range| range.low.is_finite() || range.high.is_finite());
        left.written.retain(|clause| !known.written.contains(clause));
        Some(left)
    }

    /// Extends this known condition with what follows from `test` having held, or having failed.
    pub fn after(&self, test: &Self, held: bool) -> Self {
        let mut known = self.clone();
        match (held, &test.ranges[..]) {
            (true, ranges) => {
                ranges.iter().for_each(|&range| _ = known.narrow(range));
                known.written.extend_from_slice(&test.written);
            }
            (false, &[range]) if test.written.is_empty() => {
                _ = range.complement().map(|range| known.narrow(range))
            }
            (false, _) => {}
        }
        known
    }

    /// Drops one clause, if it has any.
    pub fn widen(&mut self, rng: &mut Rng) {
        match rng.below(self.size()) {
            place if place < self.ranges.len() => drop(self.ranges.remove(place)),
            place if place < self.size() => drop(self.written.remove(place - self.ranges.len())),
            _ => {}
        }
    }
}

impl Grammar {
    /// Builds a grammar over `senses`, leaving out any whose names cannot be written in a condition.
    pub fn new(role: &Role, mut senses: Vec<usize>) -> Self {
        senses.retain(|&index| {
            let sense = &role.senses[index];
            let quotable =
                !matches!(&sense.kind, SenseKind::Category(names) if names.concat().contains('\''));
            quotable && is_word(&sense.name)
        });
        let coarse = battle::coarse_senses(role);
        let is_chief = |index: &usize| {
            role.table.iter().any(|axis| axis.sense == role.senses[*index].name)
                || coarse.iter().flatten().any(|sense| sense == index)
        };
        let chief = senses.iter().copied().filter(is_chief).collect();
        Self { role: role.clone(), chief, senses, in_battle: coarse.is_some() }
    }

    /// Looks for a range that contains `inside`, and excludes a random one of `others`.
    fn divide(&self, inside: &Situation, others: &[Situation], rng: &mut Rng) -> Option<Range> {
        (0..TRIES).find_map(|_| self.tell_apart(inside, rng.choose(others), rng))
    }

    /// Narrows `condition` so that it fails in `outside`, and still holds in `inside`.
    pub fn exclude(&self, condition: &mut Condition, inside: &Situation, outside: &Situation, rng: &mut Rng) {
        if let Some(range) = self.divide(inside, std::slice::from_ref(outside), rng) {
            condition.narrow(range);
        }
    }

    /// Picks a random sense, and returns a range of it that contains `inside` but not `outside`, if there is one.
    fn tell_apart(&self, inside: &Situation, outside: &Situation, rng: &mut Rng) -> Option<Range> {
        let sense = match self.chief.len() {
            1.. if rng.chance(if self.in_battle { 0.75 } else { 0.5 }) => *rng.choose(&self.chief),
            // Favour early senses, because games list an agent's own and the nearest foe's before those of others.
            _ => *self.senses.get(rng.below(self.senses.len()).min(rng.below(self.senses.len())))?,
        };
        let (own, other) = (inside.senses[sense], outside.senses[sense]);
        let edge = match self.role.senses[sense].kind {
            _ if own == other => return None,
            SenseKind::Category(_) => return Some(Range { sense, low: own, high: own }),
            SenseKind::Real(..) => own + (other - own) * rng.unit() as f32,
            _ => own + ((other - own) * rng.unit() as f32).trunc(),
        };
        let (low, high) = if own < other { (f32::NEG_INFINITY, edge) } else { (edge, f32::INFINITY) };
        Some(Range { sense, low, high })
    }

    /// Builds a random condition of at most `clauses` ranges that holds in `situation`.
    pub fn describe(
        &self,
        situation: &Situation,
        others: &[Situation],
        clauses: usize,
        rng: &mut Rng,
    ) -> Condition {
        let mut condition = Condition::default();
        for range in (0..clauses).filter_map(|_| self.divide(situation, others, rng)) {
            condition.narrow(range);
        }
        condition
    }

    /// Moves one end of one range, usually by a small step.
    pub fn nudge(&self, condition: &mut Condition, rng: &mut Rng) {
        let place = rng.below(condition.ranges.len());
        let Some(range) = condition.ranges.get_mut(place) else { return };
        let (sense, mut moved) = (&self.role.senses[range.sense], *range);
        let (least, most) = sense.bounds();
        let by = (most - least) * 0.1 * rng.normal() as f32;
        let by = match sense.kind {
            SenseKind::Whole(..) => by.trunc() + by.signum(),
            SenseKind::Real(..) => by,
            _ => return,
        };
        let lower = range.high.is_infinite() || (range.low.is_finite() && rng.chance(0.5));
        *(if lower { &mut moved.low } else { &mut moved.high }) += by;
        let binds = if lower {
            least < moved.low && moved.low <= most
        } else {
            least <= moved.high && moved.high < most
        };
        if binds && moved.low <= moved.high {
            *range = moved;
        }
    }

    /// Draws an action that is legal in `situation`. In a battle, fine-grained actions are made less likely.
    pub fn action(&self, situation: &Situation, rng: &mut Rng) -> String {
        let mut draws = std::iter::repeat_with(|| &self.role.actions[situation.legal().pick(rng)]);
        let redraws = if self.in_battle { REDRAWS } else { 0 };
        let coarse = draws.by_ref().take(redraws).find(|action| !battle::is_fine_grained(action));
        coarse.or_else(|| draws.next()).expect("the draws have no end").clone()
    }

    pub fn first_action(&self, offered: hexgym_env::Mask) -> String {
        self.role.actions[offered.iter().next().unwrap_or(0)].clone()
    }

    /// Whether any of `actions` is legal, or `None` if that depends on an unresolved verb such as `attack`.
    pub fn can(&self, actions: &[String], situation: &Situation) -> Option<bool> {
        let each = || actions.iter().map(|name| Some(situation.legal().contains(self.role.action(name)?)));
        if each().any(|legal| legal == Some(true)) {
            Some(true)
        } else {
            each().all(|legal| legal.is_some()).then_some(false)
        }
    }

    pub fn write(&self, condition: &Condition) -> String {
        let range = |&Range { sense, low, high }: &Range| {
            let sense = &self.role.senses[sense];
            let name = &sense.name;
            match &sense.kind {
                SenseKind::Flag => format!("{}{name}", if low > 0.0 { "" } else { "not " }),
                SenseKind::Category(names) if is_word(&names[low as usize]) => {
                    format!("{name} == {}", names[low as usize])
                }
                SenseKind::Category(names) => format!("{name} == '{}'", names[low as usize]),
                _ if low == high || high == sense.bounds().0 => format!("{name} == {}", high + 0.0),
                _ => {
                    let ends = [(">=", low), ("<=", high)].into_iter().filter(|(_, end)| end.is_finite());
                    ends.map(|(sign, end)| format!("{name} {sign} {}", end + 0.0))
                        .collect::<Vec<_>>()
                        .join(" and ")
                }
            }
        };
        let clauses: Vec<String> =
            condition.ranges.iter().map(range).chain(condition.written_clauses()).collect();
        if clauses.is_empty() { "true".to_owned() } else { clauses.join(" and ") }
    }

    /// Parses a valid condition by splitting it at each `and`. It is kept whole if it has an `or`, or an `and` in
    /// brackets.
    pub fn read(&self, text: &str) -> Condition {
        let mut condition = Condition::default();
        if has_or(text)
            || text.split(" and ").any(|part| part.matches('(').count() != part.matches(')').count())
        {
            condition.written.push(text.to_owned());
            return condition;
        }
        for clause in text.split(" and ").map(str::trim) {
            if !self.read_range(clause).is_some_and(|range| condition.narrow(range)) {
                condition.written.push(clause.to_owned());
            }
        }
        condition
    }

    fn read_range(&self, clause: &str) -> Option<Range> {
        let (name, sign, operand) = match clause.split_whitespace().collect::<Vec<_>>()[..] {
            [name] => (name, "flag", "1"),
            ["not", name] => (name, "flag", "0"),
            [name, sign, operand] => (name, sign, operand),
            _ => return None,
        };
        let sense = self.role.sense(name)?;
        let kind = &self.role.senses[sense].kind;
        let value = match kind {
            SenseKind::Category(names) => {
                names.iter().position(|name| name == operand.trim_matches('\''))? as f32
            }
            _ => operand.parse::<i16>().ok()?.into(),
        };
        let (low, high) = match (kind, sign) {
            (SenseKind::Flag, "flag") | (SenseKind::Category(_) | SenseKind::Whole(..), "==") => {
                (value, value)
            }
            (SenseKind::Whole(..), "<" | "<=") => (f32::NEG_INFINITY, value - f32::from(sign == "<")),
            (SenseKind::Whole(..), ">" | ">=") => (value + f32::from(sign == ">"), f32::INFINITY),
            _ => return None,
        };
        Some(Range { sense, low, high })
    }
}

fn in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '.'
}

fn has_or(condition: &str) -> bool {
    condition.split(|c| !in_word(c)).any(|word| word == "or")
}

/// Whether `name` can be written in a condition without quotes.
fn is_word(name: &str) -> bool {
    name.starts_with(char::is_alphabetic)
        && name.chars().all(in_word)
        && !["and", "or", "not", "true", "false", "can"].contains(&name)
}

/// The names under a `do` key.
pub fn read_actions(value: &Value) -> Vec<String> {
    items(value).iter().filter_map(|name| Some(name.as_str()?.to_owned())).collect()
}

pub fn write_actions(actions: &[String]) -> Value {
    if let [only] = actions { only.as_str().into() } else { actions.to_vec().into() }
}
