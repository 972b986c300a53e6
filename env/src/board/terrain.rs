//! Kinds of terrain. All are defined in TOML, including the built-in ones.

use crate::input::{Folder, Node, Result, Source};

const MOST_NUMBER: u32 = 1000;

/// How a body travels, which decides the terrain that it can enter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Travel {
    Walker,
    Swimmer,
    Flier,
    /// Goes wherever a walker or a swimmer can.
    Amphibian,
}

impl Travel {
    pub(crate) const ALL: [Self; 4] = [Self::Walker, Self::Swimmer, Self::Flier, Self::Amphibian];

    pub(crate) fn read(node: &Node) -> Result<Self> {
        Ok(Self::ALL[node.one_of("way to travel", &["walker", "swimmer", "flier", "amphibian"])?])
    }
}

/// One kind of ground. The fields are the keys of a `[[terrain]]` table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Terrain {
    /// The terrain's name, such as `swamp`.
    pub name: String,
    /// The character that stands for it in a map's rows.
    pub symbol: char,
    /// The ways of travel that can enter it.
    pub enter: Vec<Travel>,
    /// The extra ticks that a move out of this terrain takes.
    pub ticks: u32,
    /// The cells of sight lost in looking through it.
    pub sight: u32,
    /// Whether it blocks sight completely.
    pub opaque: bool,
    /// The percentage by which it lowers the hit chance of ranged attacks on a combatant that stands in it.
    pub cover: u32,
    /// The hp gained, or if negative lost, by standing in it.
    pub hp: i32,
    /// The ticks between those gains or losses.
    pub every: u32,
}

impl Terrain {
    /// Whether a body that travels in this way can enter the terrain.
    #[must_use]
    pub fn admits(&self, travel: Travel) -> bool {
        self.enter.iter().any(|&way| way == travel || (travel == Travel::Amphibian && way != Travel::Flier))
    }

    pub(super) fn built_in() -> Result<Vec<Self>> {
        let file =
            Node::parse(Source::new("terrain", include_str!("../../data/terrain.toml"), Folder::default()))?;
        file.need("terrain")?.list()?.iter().map(Self::read).collect()
    }

    pub(super) fn read(table: &Node) -> Result<Self> {
        table.only(&["name", "symbol", "enter", "ticks", "sight", "opaque", "cover", "hp", "every"])?;
        let number = |key| table.read_or(key, 0, |node| node.whole(0..=MOST_NUMBER));
        let travels = |node: &Node| node.one_or_many().iter().map(Travel::read).collect();
        Ok(Self {
            name: table.need("name")?.name()?.to_owned(),
            symbol: table.need("symbol").and_then(|node| symbol(node.text()?, node))?,
            enter: table.read_or("enter", vec![Travel::Walker, Travel::Flier], travels)?,
            ticks: number("ticks")?,
            sight: number("sight")?,
            opaque: table.read_or("opaque", false, Node::flag)?,
            cover: table.read_or("cover", 0, Node::percent)?,
            hp: table.read_or("hp", 0, |node| node.whole(-100_000..=100_000))?,
            every: table.read_or("every", 1, |node| node.whole(1..=MOST_NUMBER))?,
        })
    }
}

pub(super) fn symbol(text: &str, place: &Node) -> Result<char> {
    let symbol = text.parse::<char>().ok().filter(|symbol| !symbol.is_whitespace() && !symbol.is_control());
    symbol.ok_or_else(|| place.error(format!("a symbol is one visible character, not {text:?}")))
}
