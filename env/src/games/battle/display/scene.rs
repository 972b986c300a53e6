//! A read-only view of a battle, for renderers.

use super::super::Battle;
use super::super::model::{
    BattleState, Faction, Falloff, Influence, Item, ItemPlace, NONE, ORDER_NAMES, Objective, OrderKind,
    Rules, WAIT,
};
use super::super::scenario::armies_in_words;
use crate::board::{Cell, Hex, Map};
use crate::combat::{Skill, SkillKind};
use crate::games::scene::{Figure, Place, Scene, Thing};
use crate::{Action, Agent, AnyGame, AnyState, Mask, Spec};

/// The parts of a game with a board that an episode does not change, such as its map, zones and objectives.
#[derive(Clone, Copy)]
pub struct Stage<'a>(&'a Rules);

impl<'a> Stage<'a> {
    /// The stage of the episode in `state`, or `None` if the game has no board.
    #[must_use]
    pub fn of(game: &'a AnyGame, state: &AnyState) -> Option<Self> {
        game.downcast::<Battle>().map(|battle| Self(battle.rules(state.get())))
    }

    /// The stage of each variant of `game`. They all have the same labels and teams.
    pub fn all(game: &'a AnyGame) -> impl ExactSizeIterator<Item = Self> {
        game.downcast::<Battle>().map_or(&[][..], |battle| &battle.variants).iter().map(Self)
    }

    /// The index of a combatant's body, or `None` if it is a leader or takes no part.
    #[must_use]
    pub fn body(self, agent: Agent) -> Option<usize> {
        self.0.members.get(agent).filter(|member| member.takes_part).map(|member| member.body)
    }

    /// The armies in words, such as `red: 2 soldier, 1 archer; blue: 3 brute`.
    #[must_use]
    pub fn armies(self) -> String {
        let Spec { factions, bodies, .. } = &*self.0.spec;
        let army = |(name, faction): (&'a String, &Faction)| {
            (name.as_str(), faction.members.clone().map(move |agent| self.body(agent)))
        };
        armies_in_words(factions.iter().zip(&*self.0.factions).map(army), bodies)
    }

    /// The map.
    #[must_use]
    pub fn map(self) -> &'a Map {
        &self.0.board.map
    }

    /// Each zone's name and cells.
    pub fn zones(self) -> impl Iterator<Item = (&'a str, Vec<Place>)> {
        let places = move |cells: &[Cell]| cells.iter().map(|&cell| self.0.board.place_of(cell)).collect();
        self.0.zones.iter().map(move |zone| (zone.name.as_str(), places(&zone.cells)))
    }

    /// The team of a faction. Allied factions have the same team.
    #[must_use]
    pub fn team(self, faction: usize) -> usize {
        self.0.factions[faction].team
    }

    /// The direction that is ahead for a faction, such as `east`.
    #[must_use]
    pub fn facing(self, faction: usize) -> &'static str {
        Hex::DIRECTION_NAMES[self.0.factions[faction].facing]
    }

    /// The label that marks a combatant on a text board, such as `A1`.
    #[must_use]
    pub fn label(self, agent: Agent) -> String {
        self.0.label(agent)
    }

    /// Each of a faction's ways to win, in words, with the index of the zone that it is about.
    pub fn objectives(self, faction: usize) -> impl Iterator<Item = (String, Option<usize>)> {
        let Rules { zones, items, spec, factions, settings, .. } = self.0;
        factions[faction].objectives.iter().map(move |objective| match *objective {
            Objective::Eliminate => ("eliminate all enemies".to_owned(), None),
            Objective::Hold { zone, ticks } => {
                (format!("hold {} for {ticks} ticks", zones[zone].name), Some(zone))
            }
            Objective::Flag { item, zone } => {
                (format!("carry {} to {}", items[item].name, zones[zone].name), Some(zone))
            }
            Objective::Escort { agent, zone } => {
                (format!("escort {} to {}", spec.shown_name(agent), zones[zone].name), Some(zone))
            }
            Objective::Slay { agent } => (format!("slay {}", spec.shown_name(agent)), None),
            Objective::Survive { ticks } => (format!("survive {ticks} ticks"), None),
            Objective::Score { points } => match settings.control {
                Some(zone) => (
                    format!("score {points}, a point for each tick in control of {}", zones[zone].name),
                    Some(zone),
                ),
                None => (format!("score {points}"), None),
            },
            Objective::Raid { home } => {
                (format!("take more food than the enemy takes from {}", zones[home].name), Some(home))
            }
        })
    }

    /// A sentence that explains why a finished battle ended.
    #[must_use]
    pub fn explain_end(self, state: &AnyState) -> String {
        let (rules, mut state) = (self.0, state.get::<BattleState>().clone());
        let names = (0..rules.factions.len()).flat_map(|faction| {
            self.objectives(faction).map(move |(words, _)| (&rules.spec.factions[faction], words))
        });
        let is_left = |state: &BattleState, team: usize| !state.teams[team].positions.members().is_empty();
        let (mut met, mut failed) = (Vec::new(), Vec::new());
        for (index, ((faction, objective), (name, words))) in rules.objectives().zip(names).enumerate() {
            match *objective {
                _ if !is_left(&state, faction.team) => failed.push(format!("{name} has nobody left")),
                Objective::Escort { agent, .. } if !state.units[agent].on_board => {
                    failed.push(format!(
                        "{name} has lost {}, whom it had to escort",
                        rules.spec.shown_name(agent)
                    ));
                }
                Objective::Slay { agent } if Rules::is_lost(&state, objective) => {
                    failed
                        .push(format!("{}, whom {name} had to slay, has fled", rules.spec.shown_name(agent)));
                }
                _ if rules.is_met(&mut state, index, faction.team, objective) => {
                    met.push(format!("{name} has met its objective, to {words}"));
                }
                _ => {}
            }
        }
        failed.dedup();
        let scores = rules.factions.iter().zip(&rules.spec.factions);
        let scores: Vec<String> =
            scores.map(|(own, name)| format!("{name} {}", state.teams[own.team].score)).collect();
        let is_time_up = state.now >= rules.settings.clock || state.optional.called_off;
        if !met.is_empty() {
            met.join(", and ")
        } else if !is_time_up {
            failed.join(", and ")
        } else if rules.settings.clock_is_rule {
            format!("play has stopped, and the score decides among those who are left: {}", scores.join(", "))
        } else {
            "the clock has run out, and nobody has met an objective".to_owned()
        }
    }

    /// What `agent` recognises about `other` on sight: its body if the scenario shows it, and in a food chain
    /// whether it is prey or a predator.
    #[must_use]
    pub fn regard(self, agent: Agent, other: Agent) -> Option<String> {
        let [own, its] = [agent, other].map(|one| self.body(one));
        let Some(chain) = self.0.chain() else {
            let is_sensed =
                self.0.asked.bodies || (agent == other && self.0.spec.agents[agent].awaits_body());
            return Some(self.0.spec.bodies[its.filter(|_| is_sensed)?].name.clone());
        };
        let ties = [(own, its, ", prey"), (its, own, ", predator")].into_iter().filter(|_| agent != other);
        let ties = ties.filter_map(|(eater, eaten, word)| chain.eats(eater?, eaten?).then_some(word));
        Some([self.0.spec.bodies[its?].name.as_str()].into_iter().chain(ties).collect())
    }

    /// The influence map's settings: the share of a combatant's hp that it contributes at each distance, and the
    /// threshold below which a contribution is ignored.
    #[must_use]
    pub fn influence(self) -> (Vec<f32>, f32) {
        let own = self.0.optional.as_ref().and_then(|optional| optional.influence.as_ref());
        let (falloff, threshold) =
            own.map_or((Falloff::Linear, Influence::THRESHOLD), |own| (own.falloff, own.threshold));
        (
            (0..self.map().width() + self.map().height()).map(|distance| falloff.share(distance)).collect(),
            threshold,
        )
    }

    /// The attack, heal or boost that a legal action of a combatant would start now, and its target.
    #[must_use]
    pub fn aim(self, state: &AnyState, agent: Agent, action: Action) -> Option<(&'a Skill, Agent)> {
        self.body(agent)?;
        let (used, target) = self.0.plan(&mut state.get::<BattleState>().clone(), agent, action);
        let skill = &self.0.body_tables(agent).skills[used];
        [SkillKind::Attack, SkillKind::Heal, SkillKind::Boost]
            .contains(&skill.kind)
            .then_some((skill, target as Agent))
    }

    /// The cell that a legal action of a combatant would step to now, if it is a move.
    #[must_use]
    pub fn heading(self, state: &AnyState, agent: Agent, action: Action) -> Option<Place> {
        self.body(agent)?;
        let (used, target) = self.0.plan(&mut state.get::<BattleState>().clone(), agent, action);
        (used < WAIT).then(|| self.0.board.place_of(target))
    }

    /// If `agent` is a leader, the members of the squad that its latest decision is about.
    #[must_use]
    pub fn briefed(self, state: &AnyState, agent: Agent) -> Vec<Agent> {
        let state: &BattleState = state.get();
        let squad = self.0.led_by(agent).map(|faction| state.leaders[faction].squad);
        squad.into_iter().flat_map(|squad| self.0.squad_members(state, squad)).collect()
    }

    /// The cells that a combatant would see from `from`.
    pub fn field_of_view(self, agent: Agent, [x, y]: Place) -> impl Iterator<Item = Place> {
        let (eye, from) = (self.0.eye(agent), self.0.board.at(x, y));
        let ranks =
            |(word, &seen): (usize, &u64)| Mask::from_bits(seen).iter().map(move |bit| word * 64 + bit);
        let ranks = eye.seen_from(from).iter().enumerate().flat_map(ranks);
        ranks.map(move |rank| self.0.board.place_of(from.wrapping_add_signed(eye.offset(rank))))
    }
}

impl Rules {
    /// A combatant's effects, its phase, its cooldowns and whether it must be slain, in a few words each.
    pub(super) fn notes(&self, state: &BattleState, agent: Agent) -> Vec<String> {
        let (unit, limits) = (&state.units[agent], &self.body_tables(agent).limits);
        let own = state
            .conditions
            .get(agent)
            .into_iter()
            .flat_map(|own| limits.notes(own, unit.fighter.hp, state.now));
        own.chain(self.is_hunted(agent).then(|| "hunted".to_owned())).filter(|_| unit.on_board).collect()
    }

    fn figure(&self, state: &BattleState, agent: Agent) -> Figure {
        let (unit, plain) = (&state.units[agent], Figure::of(&state.units[agent].fighter));
        let aimed = |&action: &usize| {
            matches!(
                self.body_tables(agent).skills[action].kind,
                SkillKind::Attack | SkillKind::Heal | SkillKind::Boost
            )
        };
        let ordered = unit.order.kind != OrderKind::None;
        Figure {
            present: unit.on_board,
            place: Some(self.board.place_of(unit.cell)),
            target: plain.doing.filter(aimed).map(|_| unit.target as Agent),
            heading: plain.doing.filter(|&action| action < WAIT).map(|_| self.board.place_of(unit.target)),
            order: ordered
                .then(|| (ORDER_NAMES[unit.order.kind as usize], self.board.place_of(unit.order.cell))),
            commander: self.factions[self.members[agent].faction].has_leader
                && state.squads[usize::from(unit.squad)].commander == Some(agent),
            carrying: unit.carrying != NONE,
            notes: self.notes(state, agent),
            ..plain
        }
    }
}

impl Battle {
    pub(crate) fn scene(&self, state: &BattleState) -> Scene {
        let rules = self.rules(state);
        let lying = |(place, item): (&ItemPlace, &Item)| match *place {
            ItemPlace::Lying(cell) => {
                Some(Thing { place: rules.board.place_of(cell), flag: item.score.is_none() })
            }
            ItemPlace::Carried(_) | ItemPlace::Eaten => None,
        };
        let progress =
            |((faction, objective), since): ((&Faction, &Objective), &Option<u32>)| match *objective {
                Objective::Hold { ticks, .. } => Some([since.map_or(0, |since| state.now - since), ticks]),
                Objective::Survive { ticks } => Some([state.now.min(ticks), ticks]),
                Objective::Score { points } => Some([state.teams[faction.team].score, points]),
                _ => None,
            };
        Scene {
            figures: (0..rules.members.len()).map(|agent| rules.figure(state, agent)).collect(),
            things: state.items.iter().zip(&*rules.items).filter_map(lying).collect(),
            scores: rules.factions.iter().map(|faction| state.teams[faction.team].score).collect(),
            progress: rules.objectives().zip(&state.held_since).map(progress).collect(),
        }
    }
}
