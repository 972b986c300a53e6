//! The minds and the kinds of file that a registry starts with.

use crate::preferences::Preferences;
use crate::table::Table;
use crate::veteran::Veteran;
use crate::{Minds, Network, Overriding, written};
use hexgym_env::Random;
use hexgym_env::input::{Folder, Source, unknown};
use std::sync::Arc;

/// The built-in written minds, each with its name and its file. A file's first line is a comment that describes
/// the mind.
const WRITTEN: &[(&str, &str)] = &[
    ("brawler", include_str!("../data/brawler.toml")),
    ("passive", include_str!("../data/passive.toml")),
    ("hider", include_str!("../data/hider.toml")),
    ("camper", include_str!("../data/camper.toml")),
    ("captain", include_str!("../data/captain.toml")),
    ("warrior", include_str!("../data/warrior.toml")),
    ("paladin", include_str!("../data/paladin.toml")),
    ("archer", include_str!("../data/archer.toml")),
    ("champion", include_str!("../data/champion.toml")),
    ("command-bots", include_str!("../data/command-bots.toml")),
    ("strategist", include_str!("../data/strategist.toml")),
    ("raider", include_str!("../data/flag/raider.toml")),
    ("petri", include_str!("../data/flag/petri.toml")),
    ("reactive", include_str!("../data/wild/reactive.toml")),
    ("deliberative", include_str!("../data/wild/deliberative.toml")),
    ("hybrid", include_str!("../data/wild/hybrid.toml")),
    ("predator", include_str!("../data/wild/predator.toml")),
    ("prey", include_str!("../data/wild/prey.toml")),
    ("hunter", include_str!("../data/wild/hunter.toml")),
    ("wildlife", include_str!("../data/wild/wildlife.toml")),
];

/// The built-in trained networks, each with its name, its description and its file.
#[cfg(not(feature = "trained-networks"))]
const TRAINED: &[(&str, &str, &str)] = &[];
#[cfg(feature = "trained-networks")]
const TRAINED: &[(&str, &str, &str)] = &[
    (
        "ppo-duel",
        "a network that PPO trained as a soldier, against prefer:slash,rest",
        include_str!("../data/ppo/duel.json"),
    ),
    (
        "ppo-3v3",
        "a network that PPO trained in skirmish-3v3, against veteran",
        include_str!("../data/ppo/3v3.json"),
    ),
    (
        "ppo-10v10",
        "a network that PPO trained in skirmish-10v10, against veteran",
        include_str!("../data/ppo/10v10.json"),
    ),
];

/// The minds for the scenario `party-4v4`.
const PARTY: &[(&str, &str)] = &[
    ("offensive", include_str!("../data/party/offensive.toml")),
    ("disabling", include_str!("../data/party/disabling.toml")),
    ("cursing", include_str!("../data/party/cursing.toml")),
    ("defensive", include_str!("../data/party/defensive.toml")),
    ("novice", include_str!("../data/party/novice.toml")),
    ("rulebases", include_str!("../data/party/rulebases.toml")),
];

impl Default for Minds {
    fn default() -> Self {
        Self::with_built_in(|minds| {
            add_named(minds);
            add_file_kinds(minds);
        })
    }
}

fn add_named(minds: &mut Minds) {
    minds.add("random", "uniform over the legal actions", |_| Ok(Arc::new(Random)));
    minds.add("prefer:A,B", "the first legal action of those named, or else a random one", |request| {
        Ok(Arc::new(Preferences::parse(request.argument)?))
    });
    // Every use of `veteran` shares one blueprint, and so its cached choices.
    let veteran = Arc::new(Veteran::default());
    minds.add("veteran", "the strongest scripted mind, for any body in any combat", move |_| {
        Ok(veteran.clone())
    });
    let described = |&(name, text): &(_, &'static str)| {
        (name, text.lines().next().unwrap_or_default().trim_start_matches("# "), text)
    };
    for (name, about, text) in WRITTEN.iter().map(described).chain(TRAINED.iter().copied()) {
        minds
            .add(name, about, move |request| request.minds.read(&Source::new(name, text, Folder::default())));
    }
    #[cfg(feature = "trained-networks")]
    crate::master::add(minds);
    minds.add(
        "party:TACTIC",
        "for party-4v4: offensive, disabling, cursing, defensive, novice, or rulebases to learn from",
        |request| {
            let found = PARTY.iter().find(|(name, _)| *name == request.argument.trim());
            let (name, text) = found
                .ok_or_else(|| unknown("tactic", request.argument, PARTY.iter().map(|(name, _)| name)))?;
            request.minds.read(&Source::new(&format!("party:{name}"), text, Folder::default()))
        },
    );
}

fn add_file_kinds(minds: &mut Minds) {
    written::KINDS.into_iter().for_each(|(kind, read, _)| minds.add_file_kind(kind, read));
    minds.add_file_kind("override", |source, minds| Ok(Arc::new(Overriding::read(source, minds)?)));
    minds.add_file_kind("network", |source, _| Ok(Arc::new(Network::read(source)?)));
    minds.add_file_kind("faction", written::faction::read);
    minds.add_file_kind("tier", |source, minds| Ok(Arc::new(crate::Tier::read(source, minds)?)));
    for kind in ["table", "policy"] {
        minds.add_file_kind(kind, |source, minds| Ok(Arc::new(Table::read(source, minds)?)));
    }
}
