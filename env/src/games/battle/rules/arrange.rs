//! Setting up a position, for a game that has rules of its own and only asks hexgym for moves.

use super::super::model::{BattleState, NONE, Rules};
use crate::board::Cell;
use crate::chance::AnyChance;
use crate::event::AnySink;
use crate::input::{InputError, Result};
use crate::scene::Standing;
use crate::{Agent, Status};

impl Rules {
    /// Puts each combatant where `standings` says, or off the board, and makes all that are on it due. On an error the
    /// state is unchanged.
    pub fn arrange(
        &self,
        state: &mut BattleState,
        standings: &[Option<Standing>],
        chance: &mut AnyChance,
    ) -> Result<Status> {
        let (cells, mut ignored) = (self.cells_for(standings).map_err(InputError::new)?, ());
        let sink = &mut AnySink::new(&mut ignored);
        state.rewards.clear();
        // Everyone leaves first, so that two combatants can swap cells.
        for (agent, standing) in standings.iter().enumerate() {
            let unit = &mut state.units[agent];
            if unit.on_board && standing.is_none() {
                let before = std::mem::take(&mut unit.fighter.hp);
                self.note_hp(state, agent, before, sink);
            } else if unit.on_board {
                state.occupants[unit.cell as usize] = NONE;
            }
        }
        for (agent, cell, Standing { hp, fp, .. }) in cells.iter().copied() {
            let unit = &mut state.units[agent];
            if unit.on_board {
                // A step to the next cell counts as a move for a charge, and action 0 is a step.
                let has_moved =
                    self.board.distance(unit.cell, cell) == 1 || (unit.cell == cell && unit.has_moved());
                (unit.cell, unit.target) = (cell, if has_moved { cell } else { u32::MAX });
                unit.fighter.release();
                unit.fighter.skill = 0;
                self.shift(state, agent, cell);
            } else {
                self.bring_back(state, agent, cell);
            }
            let fighter = &mut state.units[agent].fighter;
            let before = std::mem::replace(&mut fighter.hp, hp);
            fighter.fp = fp;
            self.note_hp(state, agent, before, sink);
        }
        state.due.clear();
        let agents = cells.iter().map(|&(agent, ..)| agent);
        state.due.extend(agents.filter(|&agent| !self.body_tables(agent).body.skills.is_empty()));
        Ok(self.run(state, None, chance, sink))
    }

    /// The cell of each combatant that is on the board, or why the position is impossible.
    fn cells_for(&self, standings: &[Option<Standing>]) -> Result<Vec<(Agent, Cell, Standing)>, String> {
        let (map, mut cells) = (&self.board.map, Vec::new());
        if self.chain().is_some() {
            return Err("a board with a food chain cannot be set".to_owned());
        } else if standings.len() != self.members.len() {
            return Err(format!("this game has {} combatants, not {}", self.members.len(), standings.len()));
        }
        let mut holders = vec![None; self.board.size()];
        for (agent, standing) in standings.iter().enumerate() {
            let Some(standing @ Standing { place: [x, y], hp, fp }) = *standing else { continue };
            let (name, body) = (|agent: Agent| &self.spec.agents[agent].name, &self.body_tables(agent).body);
            let cause = if !self.members[agent].takes_part {
                "takes no part in this episode".to_owned()
            } else if x >= map.width() || y >= map.height() {
                format!("is at {x}, {y}, which is off the map of {} by {}", map.width(), map.height())
            } else if !self.board.admits(self.board.at(x, y), body.travel) {
                format!("cannot stand on the {} at {x}, {y}", map.terrain(x, y).name)
            } else if !(1..=body.hp).contains(&hp) || fp > body.fp {
                format!(
                    "has {hp} hp and {fp} fp, and its body allows 1 to {} hp and up to {} fp",
                    body.hp, body.fp
                )
            } else if let Some(other) = holders[self.board.at(x, y) as usize].replace(agent) {
                format!("is at {x}, {y}, and so is {}", name(other))
            } else {
                cells.push((agent, self.board.at(x, y), standing));
                continue;
            };
            return Err(format!("{} {cause}", name(agent)));
        }
        Ok(cells)
    }
}
