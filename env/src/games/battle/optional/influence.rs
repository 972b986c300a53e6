//! Influence maps. A faction's map is computed on demand from the positions of the combatants that it knows of.

use super::super::model::{BattleState, Errand, Influence, InfluenceMap, MOST_FACTIONS, Rules, Source};
use super::{Put, describe_place};
use crate::board::Cell;
use crate::{Agent, Sense, SenseKind};

/// The values of an influence map at one cell.
#[derive(Clone, Copy)]
struct Reading {
    /// The strongest team's influence minus the second strongest's, negated if the strongest is an enemy.
    control: f32,
    /// The total influence of all enemies.
    danger: f32,
}

impl InfluenceMap {
    pub fn new(combatants: usize) -> Self {
        Self { sources: vec![Source::default(); combatants], places: None }
    }

    pub fn clear(&mut self) {
        self.sources.fill(Source::default());
        self.places = None;
    }
}

impl Influence {
    fn describe_reading(&self, prefix: &str, place: &str) -> [Sense; 2] {
        [
            Sense::new(
                &format!("{prefix}control"),
                SenseKind::Whole(-self.most, self.most),
                &format!(
                    "{place}, the strongest side's influence less the next one's; negative if it is an enemy"
                ),
            ),
            Sense::new(
                &format!("{prefix}danger"),
                SenseKind::Whole(0, self.most),
                &format!("the enemies' influence {place}"),
            ),
        ]
    }

    pub(super) fn describe(&self, far: u32) -> Vec<Sense> {
        let known = ("known", "the faction knows of an enemy");
        let mut senses = Vec::from(self.describe_reading("", "where it stands"));
        senses.extend(self.describe_reading("foe.", "where the nearest foe stands"));
        senses.extend(describe_place("front", known, far));
        senses.extend(describe_place("weak_spot", known, far));
        senses.extend(
            self.describe_reading("weak_spot.", "at the known enemy whose cell is best for this side"),
        );
        senses
    }

    /// The senses that influence maps add for a leader, in the order that [`Rules::brief_on_influence`] gives.
    pub fn describe_for_leader(&self, far: u32) -> Vec<Sense> {
        let distance = |name, about| Sense::new(name, SenseKind::Whole(0, far as i32), about);
        let mut senses = Vec::from(self.describe_reading("squad.", "where its commander stands"));
        senses.extend(
            self.describe_reading("weak_spot.", "at the known enemy whose cell is best for this side"),
        );
        senses.extend([
            distance("front.distance", "from its commander to the front; 0 if no enemy is known"),
            distance("weak_spot.distance", "from its commander to the weak spot; 0 if no enemy is known"),
        ]);
        senses
    }

    fn values(&self, reading: Option<Reading>) -> [i32; 2] {
        let whole = |value: f32| (value.round() as i32).clamp(-self.most, self.most);
        reading.map_or([0; 2], |Reading { control, danger }| [control, danger].map(whole))
    }
}

impl Rules {
    fn source(&self, state: &BattleState, agent: Agent, expires: u32) -> Source {
        let (unit, acts) = (&state.units[agent], !self.body_tables(agent).body.skills.is_empty());
        Source {
            cell: unit.cell,
            strength: (unit.fighter.hp * u32::from(unit.on_board && acts)) as f32,
            expires,
        }
    }

    /// Records on its faction's map everyone that `agent` sees, and erases anyone whose remembered cell it sees
    /// without them.
    pub(super) fn note_sightings(&self, influence: &Influence, state: &mut BattleState, agent: Agent) {
        let (faction, from) = (self.members[agent].faction, state.units[agent].cell);
        for other in 0..self.members.len() {
            let seen = self
                .sees_combatant(state, agent, other)
                .map(|_| self.source(state, other, state.now + influence.memory));
            let known = &mut state.optional.maps[faction].sources[other];
            if known.strength > 0.0 && self.eye(agent).sees(from, known.cell).is_some() {
                known.strength = 0.0;
            }
            *known = seen.unwrap_or(*known);
        }
    }

    pub(super) fn redraw_maps(&self, influence: &Influence, state: &mut BattleState) {
        for (faction, own) in self.factions.iter().enumerate() {
            for agent in 0..self.members.len() {
                let (now, present) = (state.now, self.source(state, agent, u32::MAX));
                let known = &mut state.optional.maps[faction].sources[agent];
                *known = match own.members.contains(&agent) {
                    true => present,
                    false if known.expires <= now => Source::default(),
                    false => *known,
                };
            }
            state.optional.maps[faction].places = self.find_places(influence, state, faction);
        }
    }

    /// Finds the front and the weak spot. The front is the last cell that the faction controls on the straight line
    /// from its strongest position to the enemy's. The weak spot is the known enemy's cell where the faction's
    /// control is highest.
    fn find_places(&self, influence: &Influence, state: &BattleState, faction: usize) -> Option<[Cell; 2]> {
        let (team, facing) = (self.factions[faction].team, self.factions[faction].facing);
        let control = |cell| self.reading(influence, state, faction, cell).control;
        let spots = |friendly: bool| {
            let known = state.optional.maps[faction].sources.iter().zip(&self.members);
            let side = known
                .filter(move |(source, member)| source.strength > 0.0 && (member.team == team) == friendly);
            side.map(|(source, _)| (control(source.cell), source.cell))
        };
        let by_control = |a: &(f32, Cell), b: &(f32, Cell)| a.0.total_cmp(&b.0);
        let (stronghold, weak_spot) =
            (spots(false).min_by(by_control)?.1, spots(false).max_by(by_control)?.1);
        let onward = |&cell: &Cell| {
            let on_map = self
                .board
                .around(cell, facing)
                .into_iter()
                .filter(|&next| self.board.ground(next).terrain.is_some());
            on_map
                .min_by_key(|&next| self.board.distance(next, stronghold))
                .filter(|&next| cell != stronghold && control(next) >= 0.0)
        };
        let front =
            std::iter::successors(spots(true).max_by(by_control).map(|(_, cell)| cell), onward).last()?;
        Some([front, weak_spot])
    }

    fn reading(&self, influence: &Influence, state: &BattleState, faction: usize, cell: Cell) -> Reading {
        let mut sums = [0.0; MOST_FACTIONS];
        let known = state.optional.maps[faction].sources.iter().zip(&self.members);
        for (source, member) in known.filter(|(source, _)| source.strength > 0.0) {
            let added = source.strength * influence.falloff[self.board.distance(source.cell, cell) as usize];
            sums[member.team] += if added < influence.threshold { 0.0 } else { added };
        }
        let own = std::mem::take(&mut sums[self.factions[faction].team]);
        let enemies = &sums[..self.team_hp.len()];
        let [first, second] = enemies
            .iter()
            .fold([0.0f32; 2], |[first, second], &sum| [first.max(sum), second.max(first.min(sum))]);
        Reading { control: own.max(second * f32::from(own < first)) - first, danger: enemies.iter().sum() }
    }

    pub(super) fn influence_senses(
        &self,
        influence: &Influence,
        state: &BattleState,
        agent: Agent,
        put: Put,
    ) {
        let faction = self.members[agent].faction;
        let read = |cell: Option<Cell>| {
            influence.values(cell.map(|cell| self.reading(influence, state, faction, cell)))
        };
        let [front, weak_spot] = [0, 1].map(|place| Some(state.optional.maps[faction].places?[place]));
        put(&read(Some(state.units[agent].cell)));
        put(&read(state.percepts[agent].foes.first().map(|foe| state.units[foe.agent()].cell)));
        put(&self.whereabouts(state, agent, front));
        put(&self.whereabouts(state, agent, weak_spot));
        put(&read(weak_spot));
    }

    /// Returns the front and the weak spot, and the leader's influence senses for the squad that `head` leads.
    #[inline(never)]
    pub fn brief_on_influence(
        &self,
        influence: &Influence,
        state: &BattleState,
        head: Agent,
    ) -> (Option<[Cell; 2]>, [[i32; 2]; 3]) {
        let (faction, cell) = (self.members[head].faction, state.units[head].cell);
        let read = |cell: Option<Cell>| {
            influence.values(cell.map(|cell| self.reading(influence, state, faction, cell)))
        };
        let places = state.optional.maps[faction].places;
        let distances =
            places.map_or([0; 2], |places| places.map(|place| self.board.distance(cell, place) as i32));
        (places, [read(Some(cell)), read(places.map(|[_, weak_spot]| weak_spot)), distances])
    }

    pub(super) fn follow_influence(
        &self,
        influence: &Influence,
        state: &BattleState,
        agent: Agent,
        errand: Errand,
    ) -> Option<Cell> {
        let faction = self.members[agent].faction;
        let [front, weak_spot] = state.optional.maps[faction].places?;
        match errand {
            Errand::GoToFront => self.walk_to(state, agent, self.landmark(front)),
            Errand::GoToWeakSpot => self.walk_to(state, agent, self.landmark(weak_spot)),
            _ => {
                let around = self.board.around(state.units[agent].cell, self.members[agent].facing);
                let open = (0..6)
                    .filter(|turn| state.percepts[agent].open >> turn & 1 == 1)
                    .map(|turn| around[turn]);
                let read = open.map(|cell| (self.reading(influence, state, faction, cell).danger, cell));
                Some(read.min_by(|a, b| a.0.total_cmp(&b.0))?.1)
            }
        }
    }
}
