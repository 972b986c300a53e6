//! What a combatant takes in when it is due. Its senses, its mask and its actions read the other
//! combatants only through this, which is what keeps the unseen unknown.

use super::objective::Objective;
use super::rules::Rules;
use super::state::{BattleState, NONE};
use crate::board::Cell;
use crate::board::paths::Goal;
use crate::board::sight::{Eye, MOST_WORDS};
use crate::{Agent, Mask};

/// How many of the nearest foes and allies a combatant keeps track of.
pub(super) const FOES: usize = 4;
pub(super) const ALLIES: usize = 3;

/// With more combatants than this, looking at each cell in sight is quicker than at each combatant.
const CROWD: usize = 300;

/// The ranks within one step, and within three.
const ADJACENT: u64 = (1 << 7) - 2;
const NEAR: u64 = (1 << 37) - 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Percept {
    pub legal: Mask,
    pub foes: Nearest<FOES>,
    pub allies: Nearest<ALLIES>,
    /// One bit for each direction, counted from the facing, that it could step in.
    pub open: u8,
    /// The most wounded of those allies, and the nearest that can heal others, as places in `allies`;
    /// [`ALLIES`] if there is none.
    pub wounded: u8,
    pub healer: u8,
    pub wounded_percent: u8,
    /// Where its faction's first objective leads it, and a cell that stands for that.
    pub objective: (Goal, Cell),
}

/// The nearest combatants of one side that are in sight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Nearest<const MOST: usize> {
    seen: [Seen; MOST],
    count: u8,
    /// How many of that side are in sight within one step, and within three.
    pub adjacent: u8,
    pub near: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Seen {
    unit: u16,
    pub rank: u16,
    pub distance: u8,
}

/// A set of an eye's ranks. The usual sight needs few words, and clearing more would show.
type Ranks<const WORDS: usize> = [u64; WORDS];
const FEW_WORDS: usize = 8;

/// Has everyone who is due perceive. The bit counting gains most from newer instructions.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
pub(super) fn perceive_all(rules: &Rules, state: &mut BattleState) {
    for place in 0..state.due.len() {
        let agent = state.due[place];
        if Eye::words_for(rules.kit(agent).body.sight) <= FEW_WORDS {
            rules.perceive_within::<FEW_WORDS>(state, agent);
        } else {
            rules.perceive(state, agent);
        }
    }
}

impl Default for Percept {
    fn default() -> Self {
        let objective = (Goal::Cell(0), 0);
        Self {
            legal: Mask::EMPTY,
            foes: Nearest::NOBODY,
            allies: Nearest::NOBODY,
            open: 0,
            wounded: ALLIES as u8,
            healer: ALLIES as u8,
            wounded_percent: 100,
            objective,
        }
    }
}

impl Seen {
    #[inline]
    pub fn agent(&self) -> Agent {
        self.unit.into()
    }
}

impl<const MOST: usize> Nearest<MOST> {
    const NOBODY: Self =
        Self { seen: [Seen { unit: 0, rank: 0, distance: u8::MAX }; MOST], count: 0, adjacent: 0, near: 0 };

    /// Nearest first.
    #[inline]
    pub fn list(&self) -> &[Seen] {
        &self.seen[..usize::from(self.count).min(MOST)]
    }

    /// The distance to each, and 255 for a place that nobody fills.
    #[inline]
    pub fn distances(&self) -> [u8; MOST] {
        self.seen.map(|seen| seen.distance)
    }

    /// The distance to the one in a place, or 0 if nobody fills it.
    #[inline(always)]
    pub fn distance_to(&self, place: u8) -> u8 {
        self.seen[usize::from(place).min(MOST - 1)].distance * u8::from(place < self.count)
    }

    #[inline(always)]
    fn gather(&mut self, present: &[u64], eye: &Eye, from: Cell, occupants: &[u16]) {
        let visible = eye.seen_from(from);
        let closest = present[0] & visible[0];
        *self = Self {
            adjacent: (closest & ADJACENT).count_ones() as u8,
            near: (closest & NEAR).count_ones() as u8,
            ..Self::NOBODY
        };
        let mut count = 0;
        'words: for (index, (present, visible)) in present.iter().zip(visible).enumerate() {
            let mut bits = present & visible;
            while bits != 0 {
                let rank = index * 64 + bits.trailing_zeros() as usize;
                let spot = eye.spot(rank);
                let unit = occupants[from.wrapping_add_signed(spot.offset) as usize];
                self.seen[count] = Seen { unit, rank: rank as u16, distance: spot.distance as u8 };
                (count, bits) = (count + 1, bits & (bits - 1));
                if count == MOST {
                    break 'words;
                }
            }
        }
        self.count = count as u8;
    }
}

impl Rules {
    #[inline(never)]
    pub fn perceive(&self, state: &mut BattleState, agent: Agent) {
        self.perceive_within::<MOST_WORDS>(state, agent);
    }

    #[inline(always)]
    fn perceive_within<const WORDS: usize>(&self, state: &mut BattleState, agent: Agent) {
        let (member, cell) = (&self.members[agent], state.units[agent].cell);
        let (kit, eye) = (&self.kits[member.kit], &self.eyes[member.eye]);
        let mut present = [[0; WORDS]; 2];
        if self.members.len() > CROWD {
            self.look_at_cells(state, agent, &mut present);
        } else {
            self.look_at_combatants(state, agent, &mut present);
        }
        let [allies, foes] = &mut present;
        // Rank 0 is its own cell.
        allies[0] &= !1;

        let percept = &mut state.percepts[agent];
        percept.foes.gather(foes, eye, cell, &state.occupants);
        percept.allies.gather(allies, eye, cell, &state.occupants);
        percept.open =
            self.board.exits(cell, kit.body.travel, member.facing) & !((allies[0] | foes[0]) >> 1) as u8;
        let (mut wounded, mut healers) = (u32::MAX, 0u8);
        for (place, ally) in (0..).zip(percept.allies.list()) {
            let ally = &state.units[ally.agent()];
            wounded = wounded.min(u32::from(ally.hp_percent) << 8 | place);
            healers |= u8::from(ally.looks.heals_others) << place;
        }
        percept.wounded = if wounded >> 8 < 100 { wounded as u8 } else { ALLIES as u8 };
        percept.wounded_percent = (wounded >> 8).min(100) as u8;
        percept.healer = (healers | 1 << ALLIES).trailing_zeros() as u8;

        self.update_search(state, agent);
        if self.factions[member.faction].has_leader {
            self.update_order(state, agent);
            self.report(state, agent);
        }
        state.percepts[agent].objective = match self.factions[member.faction].objectives[0] {
            Objective::Eliminate => {
                (Goal::Cell(self.search_goal(state, agent)), self.search_goal(state, agent))
            }
            _ => self.objective_of(state, agent),
        };
        state.percepts[agent].legal = self.legal(state, agent);
    }

    /// Marks where allies and foes stand, seen or not.
    #[inline(always)]
    pub(super) fn look_at_combatants<const WORDS: usize>(
        &self,
        state: &BattleState,
        agent: Agent,
        present: &mut [Ranks<WORDS>; 2],
    ) {
        let ranks = self.eye(agent).ranks_from(state.units[agent].cell);
        for (index, team) in state.teams.iter().enumerate() {
            let side = &mut present[usize::from(index != self.members[agent].team)];
            for &cell in &team.cells {
                let rank = usize::from(ranks[cell as usize]);
                side[rank / 64 % WORDS] |= 1 << (rank % 64);
            }
        }
    }

    /// Marks where allies and foes stand in sight.
    pub(super) fn look_at_cells<const WORDS: usize>(
        &self,
        state: &BattleState,
        agent: Agent,
        present: &mut [Ranks<WORDS>; 2],
    ) {
        let (eye, from, team) = (self.eye(agent), state.units[agent].cell, self.members[agent].team);
        for (index, &visible) in eye.seen_from(from).iter().enumerate() {
            let occupant = |bit: usize| {
                state.occupants[from.wrapping_add_signed(eye.spot(index * 64 + bit).offset) as usize]
            };
            let occupied = Mask::from_bits(visible)
                .iter()
                .fold(Mask::EMPTY, |mask, bit| mask.with(bit, occupant(bit) != NONE));
            let is_foe = |bit| self.members[usize::from(occupant(bit))].team != team;
            let foes = occupied.iter().fold(Mask::EMPTY, |mask, bit| mask.with(bit, is_foe(bit)));
            (present[0][index], present[1][index]) = (occupied.without(foes).bits(), foes.bits());
        }
    }
}
