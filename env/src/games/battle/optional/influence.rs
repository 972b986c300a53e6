//! The senses and the movement actions (errands) that influence maps add.

use super::super::model::{BattleState, Errand, Influence, Reading, Rules};
use super::{Put, describe_place};
use crate::board::Cell;
use crate::{Agent, Sense, SenseKind};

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
                let readings = self.readings(influence, state, faction, &around);
                let open = (0..6).filter(|turn| state.percepts[agent].open >> turn & 1 == 1);
                Some(around[open.min_by(|&a, &b| readings[a].danger.total_cmp(&readings[b].danger))?])
            }
        }
    }
}
