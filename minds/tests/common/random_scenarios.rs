//! Draws bodies, maps and objectives at random, as the text of the files that a user would write.

use hexgym_env::board::Hex;
use hexgym_env::input::{Folder, Node, Source};
use hexgym_env::{AnyGame, Mask, Rng, Seed, games};
use std::ops::RangeInclusive;

/// The kinds of objective, as a scenario file spells them.
pub const OBJECTIVES: [&str; 6] = ["eliminate", "hold", "flag", "escort", "survive", "score"];

/// No body has more armour than this, and an armed body has an unlimited attack that does more damage.
const MOST_ARMOUR: u32 = 3;

/// A seeded source of random choices.
pub struct Dice {
    rng: Rng,
    /// Whether bodies may have tags, bonuses, areas, cooldowns, poison and the like.
    has_mechanics: bool,
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self { rng: Seed::new(seed).named("random scenarios").rng(), has_mechanics: false }
    }

    /// Dice whose bodies use the mechanics. They are apart from the plain ones, since tests pin what those draw.
    pub fn with_mechanics(seed: u64) -> Self {
        Self { has_mechanics: true, ..Self::new(seed) }
    }

    /// A number from a range of at most 64.
    pub fn roll(&mut self, range: RangeInclusive<u32>) -> u32 {
        range.start() + Mask::first((range.end() - range.start() + 1) as usize).pick(&mut self.rng) as u32
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.roll(1..=count) == 1
    }

    /// The text of a body file. Every body can hurt every other for as long as a fight lasts. Unless it
    /// is `for_battle`, it has only what a duel accepts.
    pub fn body(&mut self, name: &str, for_battle: bool) -> String {
        let (hp, fp, armour) = (self.roll(15..=45), self.roll(4..=12), self.roll(0..=MOST_ARMOUR));
        let mut keys = format!("name = \"{name}\"\nhp = {hp}\nfp = {fp}\narmour = {armour}\n");
        keys += &format!("evasion = {}\n", self.roll(0..=25));
        let range = if for_battle && self.one_in(3) { self.roll(2..=5) } else { 1 };
        let mut actions = vec![
            self.attack("strike", MOST_ARMOUR + 2..=9, &format!("range = {range}")),
            self.action("rest", "rest", 0, 2..=4, "restores = 3"),
        ];
        if self.one_in(3) {
            actions.push(self.attack("poke", 1..=4, "critical = 10, critical_power = 2"));
        }
        if self.one_in(4) {
            let extra = format!("stun = {}, fatigue = {}", self.roll(1..=6), self.roll(0..=2));
            actions.push(self.attack("bash", 0..=5, &extra));
        }
        if self.one_in(3) {
            let cost = self.roll(0..=1);
            actions.push(self.action("guard", "guard", cost, 1..=4, "block = 80, absorb = 70"));
        }
        if self.one_in(4) {
            let extra = format!("restores = {}, range = {}", self.roll(3..=9), self.roll(0..=3));
            actions.push(self.action("mend", "heal", 3, 2..=5, &extra));
        }
        if for_battle {
            self.equip_for_battle(&mut keys, &mut actions);
        }
        if self.has_mechanics {
            self.equip_with_mechanics(&mut keys, &mut actions);
        }
        format!("{keys}action = [\n    {},\n]\n", actions.join(",\n    "))
    }

    fn equip_for_battle(&mut self, keys: &mut String, actions: &mut Vec<String>) {
        let sight = if self.one_in(4) { self.roll(2..=4) } else { self.roll(6..=12) };
        *keys += &format!("sight = {sight}\n");
        actions.push(self.action("walk", "move", 0, 2..=4, ""));
        if self.one_in(3) {
            actions.push(self.action("run", "move", 1, 1..=2, ""));
        }
        if self.one_in(3) {
            *keys += &format!("ammunition = {}\n", self.roll(2..=5));
            let extra = format!("range = {}, shots = {}", self.roll(2..=6), self.roll(1..=2));
            actions.push(self.attack("shoot", 3..=9, &extra));
            if self.one_in(2) {
                actions.push(self.action("reload", "reload", 0, 2..=5, ""));
            }
        }
        if self.one_in(4) {
            let extra = format!("range = {}, uses = {}", self.roll(1..=6), self.roll(1..=2));
            actions.push(self.attack("blast", 10..=16, &extra));
        }
        if self.one_in(4) {
            let effects = ["attack = -4", "armour = -3", "disables = \"move\"", "disables = \"attack\""];
            let extra = self.effect(&effects, 1..=5);
            actions.push(self.attack("curse", 0..=4, &extra));
        }
        if self.one_in(4) {
            let extra = self.effect(&["attack = 4", "armour = 3", "attack = 2, armour = 2"], 0..=2);
            actions.push(self.action("bless", "boost", 1, 1..=3, &extra));
        }
        if self.one_in(6) {
            actions.push(self.action("potion", "heal", 0, 2..=3, "restores = 12, uses = 1"));
        }
    }

    fn equip_with_mechanics(&mut self, keys: &mut String, actions: &mut Vec<String>) {
        let tags = ["foot", "mounted"];
        *keys += &format!("tags = \"{}\"\n", tags[self.roll(0..=1) as usize]);
        let over_time = |dice: &mut Self, sign: &str| {
            format!(
                "effect = {{ ticks = {}, hp = {sign}{}, every = {} }}",
                dice.roll(8..=24),
                dice.roll(1..=3),
                dice.roll(2..=4)
            )
        };
        let attacks = [
            (
                "pike",
                4..=8,
                format!(
                    "bonus = {{ {} = {} }}",
                    tags[self.roll(0..=1) as usize],
                    25 * self.roll(0..=8) as i32 - 50
                ),
            ),
            ("lance", 4..=8, format!("after_move = {}", 50 * self.roll(1..=4))),
            ("burst", 4..=9, format!("range = {}, area = {}", self.roll(1..=4), self.roll(1..=2))),
            ("lob", 7..=14, format!("range = {}, min_range = {}", self.roll(3..=6), self.roll(2..=3))),
            ("smite", 10..=18, format!("range = {}, cooldown = {}", self.roll(1..=3), self.roll(8..=30))),
            ("frenzy", 10..=16, format!("below_hp = {}", self.roll(30..=70))),
            ("venom", 0..=3, format!("range = {}, {}", self.roll(1..=4), over_time(self, "-"))),
        ];
        for (name, power, extra) in attacks {
            if self.one_in(4) {
                actions.push(self.attack(name, power, &extra));
            }
        }
        if self.one_in(4) {
            let extra = format!("range = {}, cooldown = 20, {}", self.roll(0..=2), over_time(self, ""));
            actions.push(self.action("renew", "boost", 1, 1..=3, &extra));
        }
        if self.one_in(4) {
            let extra =
                format!("cures = true, restores = {}, range = {}", self.roll(0..=4), self.roll(0..=3));
            actions.push(self.action("purge", "heal", 1, 1..=3, &extra));
        }
    }

    fn effect(&mut self, effects: &[&str], range: RangeInclusive<u32>) -> String {
        let effect = effects[self.roll(0..=effects.len() as u32 - 1) as usize];
        let uses = if self.one_in(2) { ", uses = 2" } else { "" };
        format!("range = {}, effect = {{ ticks = {}, {effect} }}{uses}", self.roll(range), self.roll(8..=40))
    }

    fn attack(&mut self, name: &str, power: RangeInclusive<u32>, extra: &str) -> String {
        let extra = format!("hit = {}, power = {}, {extra}", self.roll(60..=95), self.roll(power));
        let cost = self.roll(0..=3);
        self.action(name, "attack", cost, 1..=6, &extra)
    }

    fn action(
        &mut self,
        name: &str,
        kind: &str,
        cost: u32,
        ticks: RangeInclusive<u32>,
        extra: &str,
    ) -> String {
        let (ticks, comma) = (self.roll(ticks), if extra.is_empty() { "" } else { ", " });
        format!("{{ name = \"{name}\", kind = \"{kind}\", ticks = {ticks}, cost = {cost}{comma}{extra} }}")
    }

    /// A map that looks the same after half a turn, and in which a walker can reach every open cell. Its
    /// height is even, since only then does half a turn map hexagons onto hexagons.
    fn map(&mut self) -> Vec<Vec<char>> {
        let (width, height) = (2 * self.roll(5..=8) as usize, 2 * self.roll(3..=5) as usize);
        let clutter = self.roll(3..=12);
        loop {
            let mut rows = vec![vec!['.'; width]; height];
            for (x, y) in (0..height / 2).flat_map(|y| (2..width - 2).map(move |x| (x, y))) {
                let in_middle = (width / 2 - 1..=width / 2).contains(&x) && y == height / 2 - 1;
                if !in_middle && self.one_in(clutter) {
                    let symbol = ['#', '#', 'T', '~', '~', ',', 'c', '%'][self.roll(0..=7) as usize];
                    (rows[y][x], rows[height - 1 - y][width - 1 - x]) = (symbol, symbol);
                }
            }
            if is_connected(&rows) {
                return rows;
            }
        }
    }
}

fn is_connected(rows: &[Vec<char>]) -> bool {
    let cells =
        rows.iter().enumerate().flat_map(|(y, row)| row.iter().enumerate().map(move |(x, c)| (x, y, c)));
    let mut left: Vec<Hex> = cells
        .filter(|(.., symbol)| !"#T~".contains(**symbol))
        .map(|(x, y, _)| Hex::from_offset(x, y))
        .collect();
    let mut reached = vec![left.remove(0)];
    while let Some(from) = reached.pop() {
        reached.extend(left.extract_if(.., |cell| (*cell - from).length() == 1));
    }
    left.is_empty()
}

/// What a random scenario must be like. Its factions are `player` and `enemy`.
#[derive(Clone)]
pub struct Recipe {
    /// One of [`OBJECTIVES`], or `slay`. Both factions have it, but for `escort` and `survive`, where the enemy eliminates.
    pub objective: &'static str,
    /// How many combatants a faction has.
    pub members: RangeInclusive<u32>,
    /// Whether both factions have the same bodies.
    pub mirror: bool,
    /// The tick of the cut-off.
    pub clock: u32,
}

impl Recipe {
    /// The text of the scenario that `seed` gives. It needs no other file.
    pub fn text(&self, seed: u64) -> String {
        self.text_from(Dice::new(seed), seed)
    }

    /// Like [`text`](Self::text), with bodies that use the mechanics.
    pub fn text_with_mechanics(&self, seed: u64) -> String {
        self.text_from(Dice::with_mechanics(seed), seed)
    }

    fn text_from(&self, mut dice: Dice, seed: u64) -> String {
        let rows = dice.map();
        let (width, height) = (rows[0].len(), rows.len());
        let mut text = format!("name = \"random-{}-{seed}\"\nclock = {}\n", self.objective, self.clock);
        text += "\n[map]\nrows = '''\n";
        for (y, row) in rows.iter().enumerate() {
            let symbols: Vec<String> = row.iter().map(char::to_string).collect();
            text += &format!("{}{}\n", " ".repeat(y % 2), symbols.join(" "));
        }
        let (x, y) = (width / 2, height / 2);
        text += &format!(
            "'''\n\n[zones]\nwest = {{ x = [0, 1] }}\neast = {{ x = [{}, {}] }}\n",
            width - 2,
            width - 1
        );
        text += &format!("middle = {{ x = [{}, {x}], y = [{}, {y}] }}\n", x - 1, y - 1);
        text += &self.items(width, height);

        let mut rosters = Vec::new();
        let count = dice.roll(self.members.clone());
        for side in ["a", "b"].into_iter().take(if self.mirror { 1 } else { 2 }) {
            let kinds = dice.roll(1..=count.min(3));
            for kind in 0..kinds {
                text += &format!("\n[[body]]\n{}", dice.body(&format!("{side}{kind}"), true));
            }
            rosters
                .push((0..count).map(|member| format!("\"{side}{}\"", member % kinds)).collect::<Vec<_>>());
        }
        let hold_ticks = dice.roll(20..=50);
        for (side, (name, start)) in [("player", "west"), ("enemy", "east")].into_iter().enumerate() {
            let mut members = rosters[side % rosters.len()].clone();
            members[0] = format!("{{ body = {}, name = \"{name}-chief\" }}", members[0]);
            let keys = match (self.objective, side) {
                ("hold", _) => format!("\"hold\", zone = \"middle\", ticks = {hold_ticks}"),
                ("flag", _) => format!("\"flag\", flag = \"{name}-prize\", zone = \"{start}\""),
                ("escort", 0) => "\"escort\", combatant = \"player-chief\", zone = \"east\"".to_owned(),
                ("survive", 0) => format!("\"survive\", ticks = {}", 3 * hold_ticks),
                ("slay", _) => format!("\"slay\", combatant = \"{}-chief\"", ["enemy", "player"][side]),
                ("score", _) => "\"score\", points = 4".to_owned(),
                _ => "\"eliminate\"".to_owned(),
            };
            text += &format!("\n[[faction]]\nname = \"{name}\"\nstart = \"{start}\"\n");
            text += &format!("members = [{}]\nobjective = {{ kind = {keys} }}\n", members.join(", "));
        }
        text
    }

    /// The scenario that `seed` gives.
    pub fn game(&self, seed: u64) -> AnyGame {
        read(&self.text(seed))
    }

    /// Items lie only in the outer columns and the middle, which are always open.
    fn items(&self, width: usize, height: usize) -> String {
        let item = |keys: &str, (x, y): (usize, usize)| format!("\n[[item]]\n{keys}\nat = [{x}, {y}]\n");
        let opposite = |(x, y): (usize, usize)| (width - 1 - x, height - 1 - y);
        match self.objective {
            "flag" => {
                let flag = |name: &str| format!("kind = \"flag\"\nname = \"{name}-prize\"");
                item(&flag("enemy"), (0, height / 2)) + &item(&flag("player"), opposite((0, height / 2)))
            }
            "score" => [(1, 0), (width / 2, height / 2), (width / 2 - 1, height / 2)]
                .into_iter()
                .flat_map(|place| [place, opposite(place)])
                .map(|place| item("kind = \"food\"\nscore = 1", place))
                .collect(),
            _ => String::new(),
        }
    }
}

/// The scenario with this text.
pub fn read(text: &str) -> AnyGame {
    let game = Node::parse(Source::new("scenario.toml", text, Folder::default()))
        .and_then(|file| games::read(&file));
    game.unwrap_or_else(|error| panic!("{error}\n{text}"))
}
