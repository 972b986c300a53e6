//! Minds that people write, each a TOML file.

mod deliberative;
pub(crate) mod faction;
pub(crate) mod hints;
mod machine;
mod numbers;
mod part;
pub(crate) mod petri;
mod reactive;
pub(crate) mod rulebase;
mod script;
mod steering;
mod tree;

use crate::blueprint::expect_parameters;
use crate::missing::Missing;
use crate::{AnyMind, Blueprint, MindFile, Minds, Parameter};
use hexgym_env::combat::{Body, Skill};
use hexgym_env::input::{Folder, InputError, Node, Result, Source, unknown};
use hexgym_env::{Action, Agent, Mask, Role, SenseKind, Spec};
use numbers::Numbers;
use part::Part;
use std::cell::{Cell, RefCell};
use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

/// The most items in one list of a file, such as a script's rules or a machine's states.
const MOST_ITEMS: usize = 10_000;
/// How deep machines and trees may nest.
const MOST_DEPTH: usize = 32;

/// The keys that every written mind may have.
const COMMON_KEYS: [&str; 3] = ["kind", "version", "role"];

/// Names that stand for all of a body's actions of one kind, such as all of its attacks.
const VERBS: [&str; 6] = ["attack", "guard", "rest", "heal", "reload", "boost"];

/// The agent that a written mind is being bound to, and the problems found while binding it.
pub(crate) struct BindContext<'a> {
    spec: &'a Spec,
    faction: usize,
    role: &'a Role,
    body: Option<&'a Body>,
    /// The fallback mind, which chooses when no rule fires.
    otherwise: Option<AnyMind>,
    pub missing: Missing,
    /// See [`Blueprint::doubts`].
    pub doubts: RefCell<Vec<String>>,
    /// Whether the game has any of the actions that the mind names.
    shares_an_action: Cell<bool>,
}

impl<'a> BindContext<'a> {
    fn of(spec: &'a Spec, agent: Agent) -> Self {
        Self {
            spec,
            faction: spec.agents[agent].faction,
            role: spec.role_of(agent),
            body: spec.agents[agent].body.map(|body| &spec.bodies[body]),
            otherwise: None,
            missing: Missing::default(),
            doubts: RefCell::default(),
            shares_an_action: Cell::new(false),
        }
    }

    pub fn sense(&self, name: &str) -> Result<(usize, &'a SenseKind)> {
        let names = || self.role.senses.iter().map(|sense| &sense.name);
        let index = self.role.sense(name).ok_or_else(|| unknown("sense", name, names()))?;
        Ok((index, &self.role.senses[index].kind))
    }

    /// Resolves an action's name to its index. One of the `VERBS` resolves to all the body's actions of that
    /// kind, the most damaging first.
    pub fn actions(&self, name: &str) -> Result<Vec<Action>> {
        let is_verb =
            |body: &&Body| VERBS.contains(&name) && body.skills.iter().all(|skill| skill.name != name);
        if let Some(body) = self.body.filter(is_verb) {
            let mut skills: Vec<&Skill> =
                body.skills.iter().filter(|skill| skill.kind.name() == name).collect();
            skills.sort_by(|a, b| body.damage_rate(b, body).total_cmp(&body.damage_rate(a, body)));
            return Ok(skills.iter().filter_map(|skill| self.role.action(&skill.name)).collect());
        }
        Ok(vec![self.role.action(name).ok_or_else(|| unknown("action", name, self.action_names()))?])
    }

    /// Handles a `name` that is not a value of the categorical `sense`. An unknown body or action is only
    /// recorded as missing, because those differ between games of one kind. Any other unknown value is an
    /// error.
    pub fn lacks_value(
        &self,
        sense: &str,
        name: &str,
        known: &[String],
        place: impl FnOnce(InputError) -> InputError,
    ) -> Result<()> {
        let known: Vec<&str> = known.iter().map(String::as_str).collect();
        match sense.rsplit('.').next() {
            Some(what @ ("body" | "action")) => self.missing.note(what, name, &known, place),
            _ => Err(place(unknown(&format!("value of {sense}"), name, known))),
        }
    }

    fn action_names(&self) -> Vec<&str> {
        let verbs = VERBS.into_iter().filter(|verb| self.body.is_some() && self.role.action(verb).is_none());
        verbs.chain(self.role.actions.iter().map(String::as_str)).collect()
    }

    /// Fails if names were missing, and the mind is left with no action and no fallback.
    fn check_anything_shared(&self) -> Result<()> {
        if self.shares_an_action.get() || self.otherwise.is_some() { Ok(()) } else { self.missing.refuse() }
    }
}

/// The value of a `do` key: an action's name, or a list of names from which the first legal action is taken.
#[derive(Clone)]
pub(crate) struct ActionList(Node);

impl ActionList {
    fn read(node: &Node) -> Result<Self> {
        node.one_or_many().iter().try_for_each(|name| name.text().map(drop))?;
        if node.one_or_many().is_empty() {
            Err(node.error("name at least one action"))
        } else {
            Ok(Self(node.clone()))
        }
    }

    fn bind(&self, context: &BindContext) -> Result<Vec<Action>> {
        let one = |name: &Node| {
            let Ok(actions) = context.actions(name.text()?) else {
                context
                    .missing
                    .note("action", name.text()?, &context.action_names(), |error| name.blame(error))?;
                return Ok(Vec::new());
            };
            context.shares_an_action.set(true);
            Ok(actions)
        };
        Ok(self.0.one_or_many().iter().map(one).collect::<Result<Vec<_>>>()?.concat())
    }
}

/// The first legal action in `actions`, as a mask with one bit set.
#[inline]
fn first_legal(actions: &[Action], legal: Mask) -> Option<Mask> {
    actions.iter().find(|&&action| legal.contains(action)).map(|&action| Mask::EMPTY.with(action, true))
}

/// The tables listed under `key`. Fails if there are more than `MOST_ITEMS`.
fn items<'a>(parent: &'a Node, key: &str) -> Result<&'a [Node]> {
    let items = parent.get(key).map_or(&[][..], Node::one_or_many);
    match items.get(MOST_ITEMS) {
        Some(extra) => {
            Err(extra.error(format!("there are {} of these, and the limit is {MOST_ITEMS}", items.len())))
        }
        None => Ok(items),
    }
}

/// One kind of written mind, such as a script or a tree. `Written` adds the file handling that all kinds share.
pub(crate) trait Design: Sized + Send + Sync + 'static {
    /// The file's keys besides the common ones.
    const KEYS: &[&str];

    fn read(file: &Node) -> Result<Self>;
    fn bind(&self, context: &BindContext) -> Result<AnyMind>;
}

/// A written mind's blueprint: its parsed design, and the text that it was read from.
struct Written<D> {
    design: D,
    role: Option<Node>,
    otherwise: Option<Part>,
    text: String,
    numbers: OnceLock<Numbers>,
    /// The registry, kept so that the text can be parsed again with new parameters.
    minds: Minds,
}

fn read<D: Design>(source: &Source, minds: &Minds) -> Result<Arc<dyn Blueprint>> {
    Ok(Arc::new(Written::<D>::read(source, minds)?))
}

type TableReader = fn(&Node, &Minds) -> Result<Arc<dyn Blueprint>>;
type FileReader = fn(&Source, &Minds) -> Result<Arc<dyn Blueprint>>;

const fn kind<D: Design>(name: &str) -> (&str, FileReader, TableReader) {
    (name, read::<D>, read_table::<D>)
}

/// Each kind of written mind, with its reader for a whole file and its reader for a nested table.
pub(crate) const KINDS: [(&str, FileReader, TableReader); 7] = [
    kind::<script::Script>("script"),
    kind::<machine::Machine>("machine"),
    kind::<tree::Tree>("tree"),
    kind::<rulebase::Rulebase>("rulebase"),
    kind::<petri::Petri>("petri"),
    kind::<reactive::Reactive>("reactive"),
    kind::<deliberative::Deliberative>("deliberative"),
];

/// Reads a written mind that is a table inside another mind's file.
fn read_table<D: Design>(table: &Node, minds: &Minds) -> Result<Arc<dyn Blueprint>> {
    let text = toml::to_string(&table.to_toml()).expect("a table always has a TOML form");
    Ok(Arc::new(Written::<D>::new(table, text, minds)?))
}

impl<D: Design> Written<D> {
    fn read(source: &Source, minds: &Minds) -> Result<Self> {
        Self::new(&Node::parse(source.clone())?, source.text().to_owned(), minds)
    }

    fn new(file: &Node, text: String, minds: &Minds) -> Result<Self> {
        file.only(&[&COMMON_KEYS, D::KEYS].concat())?;
        file.read_or("version", 1, |node| node.whole(1..=crate::file::VERSION))?;
        file.get("role").map(Node::name).transpose()?;
        Ok(Self {
            design: D::read(file)?,
            role: file.get("role").cloned(),
            otherwise: file.get("otherwise").map(|node| Part::read(node, minds)).transpose()?,
            text,
            numbers: OnceLock::new(),
            minds: minds.clone(),
        })
    }

    fn context<'a>(&self, spec: &'a Spec, agent: Agent) -> Result<BindContext<'a>> {
        let role = spec.role_of(agent);
        self.role.as_ref().map(|named| named.one_of("role for this seat", &[&role.name])).transpose()?;
        let bind = |part: &Part| part.mind.bind(spec, agent).map_err(|error| part.node.blame(error));
        Ok(BindContext {
            otherwise: self.otherwise.as_ref().map(bind).transpose()?,
            ..BindContext::of(spec, agent)
        })
    }

    /// The file's text, with the `otherwise` mind inlined if it is in another file.
    fn portable_text(&self) -> String {
        let Some(part) = self.otherwise.as_ref().filter(|part| !part.portable) else {
            return self.text.clone();
        };
        let (mut file, inline): (toml::Table, _) =
            (self.text.parse().expect("it has been read"), part.inline());
        match file.insert("otherwise".to_owned(), inline.clone()) {
            Some(written) if written == inline => self.text.clone(),
            _ => file.to_string(),
        }
    }

    fn numbers(&self) -> &Numbers {
        self.numbers.get_or_init(|| Numbers::find(self.portable_text()))
    }
}

impl<D: Design> Blueprint for Written<D> {
    fn bind(&self, spec: &Spec, agent: Agent) -> Result<AnyMind> {
        let context = self.context(spec, agent)?;
        let mind = self.design.bind(&context)?;
        context.check_anything_shared()?;
        Ok(mind)
    }

    fn missing(&self, spec: &Spec, agent: Agent) -> Vec<String> {
        let own = self.context(spec, agent).ok().filter(|context| self.design.bind(context).is_ok());
        let inner = self.otherwise.iter().flat_map(|part| part.mind.missing(spec, agent));
        own.into_iter().flat_map(|context| context.missing.names()).chain(inner).collect()
    }

    fn doubts(&self, spec: &Spec, agent: Agent) -> Vec<String> {
        let own = self.context(spec, agent).ok().filter(|context| self.design.bind(context).is_ok());
        let inner = self.otherwise.iter().flat_map(|part| part.mind.doubts(spec, agent));
        own.into_iter().flat_map(|context| context.doubts.into_inner()).chain(inner).collect()
    }

    fn role(&self, spec: &Spec) -> Option<usize> {
        let name = self.role.as_ref().and_then(|role| role.text().ok());
        Some(spec.roles.iter().position(|role| Some(role.name.as_str()) == name).unwrap_or(0))
    }

    fn file(&self) -> Option<MindFile> {
        Some(MindFile::Toml(self.portable_text()))
    }

    fn parameters(&self) -> Vec<Parameter> {
        self.numbers().parameters()
    }

    fn parameter_ranges(&self, spec: &Spec) -> Vec<RangeInclusive<f64>> {
        self.numbers().ranges(&spec.roles[self.role(spec).unwrap_or(0)])
    }

    fn with_parameters(&self, values: &[f64]) -> Result<Arc<dyn Blueprint>> {
        expect_parameters(self.numbers().count(), values)?;
        read::<D>(
            &Source::new("the changed mind", &self.numbers().replaced(values), Folder::default()),
            &self.minds,
        )
    }
}
