//! The global state as a feature vector, for centralised critics.

use super::super::model::{BattleState, ItemPlace, Rules};
use crate::board::Cell;
use crate::combat::fighter::Phase;

const FOR_A_COMBATANT: usize = 10;
const FOR_AN_ITEM: usize = 3;

impl Rules {
    pub fn global_state_size(&self) -> usize {
        self.members.len() * FOR_A_COMBATANT
            + self.items.len() * FOR_AN_ITEM
            + 1
            + self.chain().map_or(0, |_| self.members.len())
            + self.settings.control.map_or(0, |_| self.factions.len())
            + self.members.len() * self.drawn_bodies()
    }

    /// The length of a one-hot encoding of a body, or 0 if every combatant's body is fixed.
    fn drawn_bodies(&self) -> usize {
        self.spec.embodied.len()
    }

    /// Writes the features of every combatant (starting with `faction`'s and wrapping round), then those of every
    /// item, then the share of the time that is left. A food chain appends each combatant's time until it starves
    /// or respawns, as a share of the clock. A control zone appends each faction's score, and drawn bodies append
    /// each combatant's, one-hot. Positions are relative to the faction's post and facing.
    pub fn global_state(&self, state: &BattleState, faction: usize, values: &mut [f32]) {
        let factions =
            (faction..self.factions.len()).chain(0..faction).filter(|_| self.settings.control.is_some());
        let scores = factions
            .map(|faction| state.teams[self.factions[faction].team].score as f32 / self.most_score as f32);
        let (values, bodies) =
            values.split_at_mut(self.global_state_size() - self.members.len() * self.drawn_bodies());
        let (faction, map) = (&self.factions[faction], &self.board.map);
        let place = |cell: Cell| {
            let bearing =
                (self.board.ground(cell).hex - self.board.ground(faction.post).hex).bearing(faction.facing);
            bearing.map(|along| along as f32 / (2 * (map.width() + map.height())) as f32)
        };
        let combatant = |agent: usize| -> [f32; FOR_A_COMBATANT] {
            let (unit, body) = (&state.units[agent], &self.body_tables(agent).body);
            let (fighter, [ahead, right]) = (&unit.fighter, place(unit.cell));
            let numbers = [
                1.0,
                ahead,
                right,
                fighter.hp as f32 / body.hp as f32,
                fighter.fp as f32 / body.fp as f32,
                unit.ammunition as f32 / body.ammunition.max(1) as f32,
                fighter.ticks_left(state.now).min(10) as f32 / 10.0,
                f32::from(fighter.phase == Phase::WindingUp),
                f32::from(fighter.phase == Phase::Guarding),
                f32::from(fighter.phase == Phase::Stunned),
            ];
            if unit.on_board { numbers } else { [0.0; _] }
        };
        let item = |item: &ItemPlace| -> [f32; FOR_AN_ITEM] {
            let (presence, [ahead, right]) = match *item {
                ItemPlace::Lying(cell) => (1.0, place(cell)),
                ItemPlace::Carried(agent) => (-1.0, place(state.units[agent].cell)),
                ItemPlace::Eaten => (0.0, [0.0; 2]),
            };
            [presence, ahead, right]
        };
        let agents = (faction.members.start..self.members.len()).chain(0..faction.members.start);
        let time = self
            .settings
            .deadline
            .map_or(0.0, |deadline| deadline.saturating_sub(state.now) as f32 / deadline as f32);
        let timers = agents.clone().filter_map(|agent| state.optional.creatures.get(agent));
        let timers = timers.map(|creature| {
            (creature.timer.saturating_sub(state.now) as f32 / self.settings.clock as f32).min(1.0)
        });
        let (combatants, rest) = values.split_at_mut(self.members.len() * FOR_A_COMBATANT);
        bodies.fill(0.0);
        for (one_hot, agent) in bodies.chunks_mut(self.drawn_bodies().max(1)).zip(agents.clone()) {
            one_hot[self.members[agent].body] = state.units[agent].on_board.into();
        }
        combatants.as_chunks_mut().0.iter_mut().zip(agents).for_each(|(own, agent)| *own = combatant(agent));
        let numbers = state.items.iter().flat_map(item).chain([time]).chain(timers).chain(scores);
        rest.iter_mut().zip(numbers).for_each(|(value, number)| *value = number);
    }
}
