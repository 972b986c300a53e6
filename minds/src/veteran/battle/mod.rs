//! The veteran in a battle. It tries its behaviours (dodging, healing, fighting and so on) in a fixed order,
//! and the first one that offers an action wins.

mod action_prices;
mod advance;
mod arsenal;
mod effects;
mod enemy;
mod evade;
mod explorer;
mod fight;
mod mechanics;
mod memory;
mod mission;
mod moment;
mod tend;

use super::{Choice, Tactics};
use arsenal::Arsenal;
use enemy::Enemy;
use hexgym_env::combat::SkillKind;
use hexgym_env::{Action, Agent, Role, Spec, View};
use memory::Memory;
use mission::Mission;
use moment::{Moment, Senses};

/// The actions that every battle has.
pub(super) struct CommonActions {
    /// The first of the six steps, which go anticlockwise from straight ahead.
    pub step_ahead: Action,
    pub close_in: Action,
    pub charge: Action,
    pub retreat: Action,
    pub flee: Action,
    pub take_cover: Action,
    pub go_to_objective: Action,
    pub go_to_wounded: Action,
    pub go_to_healer: Action,
    pub follow_order: Action,
    pub wait: Action,
    /// The first of the consecutive actions that each attack one tracked foe, nearest foe first.
    pub attack_foe: Action,
}

impl CommonActions {
    pub fn new(role: &Role) -> Option<Self> {
        Some(Self {
            step_ahead: role.action("step_ahead")?,
            close_in: role.action("close_in")?,
            charge: role.action("charge")?,
            retreat: role.action("retreat")?,
            flee: role.action("flee")?,
            take_cover: role.action("take_cover")?,
            go_to_objective: role.action("go_to_objective")?,
            go_to_wounded: role.action("go_to_wounded")?,
            go_to_healer: role.action("go_to_healer")?,
            follow_order: role.action("follow_order")?,
            wait: role.action("wait")?,
            attack_foe: role.action("attack_foe")?,
        })
    }
}

/// What the veteran works out once, when it is bound to a combatant.
pub(super) struct InBattle {
    senses: Senses,
    actions: CommonActions,
    arsenal: Arsenal,
    enemies: Vec<Enemy>,
    mission: Mission,
    health_bands: bool,
}

impl InBattle {
    pub fn new(spec: &Spec, agent: Agent) -> Option<Self> {
        let (role, seat, briefing) = (spec.role_of(agent), &spec.agents[agent], spec.briefing.as_ref()?);
        let arsenal = Arsenal::new(role, &spec.bodies[seat.body?]);
        Some(Self {
            senses: Senses::new(role)?,
            actions: CommonActions::new(role)?,
            enemies: Enemy::all(spec, briefing, seat.faction, &arsenal.body)?,
            mission: Mission::new(role, briefing, seat.faction)?,
            health_bands: briefing.health_bands,
            arsenal,
        })
    }
}

/// Everything that one decision needs. Each behaviour adds its methods to this type in a file of its own.
struct Decision<'a> {
    tactics: &'a InBattle,
    actions: &'a CommonActions,
    arsenal: &'a Arsenal,
    view: &'a dyn View,
    now: &'a Moment<'a>,
    memory: &'a mut Memory,
}

impl Decision<'_> {
    /// Chooses `action` if `condition` holds and the action is legal.
    fn take(&self, condition: bool, action: Action, why: &'static str) -> Option<Choice> {
        (condition && self.now.legal.contains(action)).then_some((action, why))
    }

    /// Chooses the first legal action of a kind, if `condition` holds.
    fn take_first(&self, condition: bool, kind: SkillKind, why: &'static str) -> Option<Choice> {
        if condition { Some((self.arsenal.first(kind, self.now.legal)?, why)) } else { None }
    }

    fn rest(&self, condition: bool, why: &'static str) -> Option<Choice> {
        self.take_first(condition && self.now.fp < self.arsenal.body.fp as f32, SkillKind::Rest, why)
    }

    fn reload(&self, condition: bool) -> Option<Choice> {
        self.take_first(condition, SkillKind::Reload, "reload")
    }

    fn choose(&mut self) -> Choice {
        self.take_stock();
        let choice = (self.run_for_the_objective())
            .or_else(|| self.leave_the_fire())
            .or_else(|| self.dodge())
            .or_else(|| self.leave_the_area())
            .or_else(|| self.cure())
            .or_else(|| self.tend())
            .or_else(|| self.keep_range())
            .or_else(|| self.fight())
            .or_else(|| self.regenerate())
            .or_else(|| self.prepare())
            .or_else(|| self.advance())
            .or_else(|| self.rest(true, "rest while there is no way forward"))
            .or_else(|| self.take(true, self.actions.wait, "there is no way forward"))
            // A caller from Python can pass any mask with any senses, so even `wait` may be illegal.
            .unwrap_or((self.now.legal.iter().next().unwrap_or(self.actions.wait), "nothing else is legal"));
        self.remember(choice.0);
        choice
    }
}

impl Tactics for InBattle {
    type Memory = Memory;

    fn choose(&self, memory: &mut Memory, view: &dyn View) -> Choice {
        let mut now = Moment::read(self, view);
        memory.note_spent(&self.arsenal, &now);
        now.size_up(self, memory);
        Decision { tactics: self, actions: &self.actions, arsenal: &self.arsenal, view, now: &now, memory }
            .choose()
    }
}
