//! Minds that people write, each a TOML file.

#[doc(hidden)]
pub mod composed;
mod condition;
mod context;
mod deliberative;
pub(crate) mod faction;
pub(crate) mod gauge;
pub(crate) mod hints;
mod machine;
mod numbers;
mod part;
pub(crate) mod petri;
mod reactive;
pub(crate) mod rulebase;
mod script;
mod stateless;
mod steering;
mod tree;

use crate::blueprint::expect_parameters;
use crate::{AnyMind, Blueprint, MindFile, Minds, Parameter, forms};
use context::BindContext;
use hexgym_env::input::{Folder, Node, Result, Source};
use hexgym_env::{Agent, Spec};
use numbers::Numbers;
use part::Part;
use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

/// The most items in one list of a file, such as a script's rules or a machine's states.
const MOST_ITEMS: usize = 10_000;
/// How deep machines and trees may nest.
const MOST_DEPTH: usize = 32;

/// The keys that every written mind may have.
const COMMON_KEYS: [&str; 3] = ["kind", "version", "role"];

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

    /// Like `bind`, but fails if the game has none of the actions that the mind names.
    fn bind_checked(&self, context: &BindContext) -> Result<AnyMind> {
        let mind = self.bind(context)?;
        context.check_anything_shared()?;
        Ok(mind)
    }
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
        Ok(BindContext::new(spec, agent, self.otherwise.as_ref().map(bind).transpose()?))
    }

    /// Binds the design in each form of the seat, and returns the contexts, which hold the problems found. It skips a
    /// form in which binding fails.
    fn bound_contexts<'a>(&self, spec: &'a Spec, agent: Agent) -> impl Iterator<Item = BindContext<'a>> {
        let contexts =
            spec.forms(agent).into_iter().filter_map(|(spec, agent)| self.context(spec, agent).ok());
        contexts.filter(|context| self.design.bind(context).is_ok())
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
        forms::bind_each(spec, agent, &|spec, agent| self.design.bind_checked(&self.context(spec, agent)?))
    }

    fn missing(&self, spec: &Spec, agent: Agent) -> Vec<String> {
        let own = self.bound_contexts(spec, agent);
        let inner = self.otherwise.iter().flat_map(|part| part.mind.missing(spec, agent));
        own.flat_map(|context| context.missing.names()).chain(inner).collect()
    }

    fn doubts(&self, spec: &Spec, agent: Agent) -> Vec<String> {
        let own = self.bound_contexts(spec, agent);
        let inner = self.otherwise.iter().flat_map(|part| part.mind.doubts(spec, agent));
        own.flat_map(|context| context.doubts.into_inner()).chain(inner).collect()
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
