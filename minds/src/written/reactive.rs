//! Reactive minds: one step up a potential field, with no plan and no memory.

use super::condition::{Condition, Test};
use super::context::BindContext;
use super::stateless::Stateless;
use super::steering::{Beacon, BoundBeacon, FIRST_REASON, Legs};
use super::{Design, items};
use crate::AnyMind;
use hexgym_env::board::Hex;
use hexgym_env::input::{Node, Result};
use hexgym_env::{Mask, View};

pub(crate) struct Reactive {
    file: Node,
    forces: Vec<Force<Beacon, Condition>>,
}

struct Force<Source, Strength> {
    source: Source,
    strength: Strength,
    pulls: bool,
}

impl Design for Reactive {
    const KEYS: &[&str] = &["force", "first", "otherwise"];

    fn read(file: &Node) -> Result<Self> {
        let force = |table: &Node| {
            table.only(&["of", "pull", "push", "when", "optional"])?;
            let (strength, pulls) = match (table.get("pull"), table.get("push")) {
                (Some(pull), None) => (pull, true),
                (None, Some(push)) => (push, false),
                _ => return Err(table.error("a force has either a `pull` or a `push`")),
            };
            Ok(Force {
                source: Beacon::read(table, table.need("of")?)?,
                strength: Condition::read_amount(strength)?,
                pulls,
            })
        };
        file.need("force")?;
        Ok(Self {
            file: file.clone(),
            forces: items(file, "force")?.iter().map(force).collect::<Result<_>>()?,
        })
    }

    fn bind(&self, context: &BindContext) -> Result<AnyMind> {
        let (legs, mut forces) = (Legs::bind(&self.file, context)?, Vec::new());
        for Force { source, strength, pulls } in &self.forces {
            match source.bind(context).and_then(|bound| Ok((bound, strength.bind_amount(context)?))) {
                Err(_) if source.optional => {}
                bound => forces
                    .extend(bound.map(|(source, strength)| Some(Force { source, strength, pulls: *pulls }))?),
            }
        }
        Ok(Reacting { forces, legs }.into_mind(context.otherwise.clone()))
    }
}

struct Reacting {
    forces: Vec<Force<BoundBeacon, Test>>,
    legs: Legs,
}

impl Reacting {
    /// Returns the legal steps that lead to the highest potential, and the force that is strongest here. A
    /// source at distance `d` adds `strength / (1 + d)` to the potential.
    fn climb(&self, view: &dyn View) -> Option<(Mask, &Force<BoundBeacon, Test>)> {
        let (mut potentials, mut strongest) = ([0.0f32; 6], (0.0, None));
        for force in &self.forces {
            let Some(source) = force.source.bearing(view).map(|bearing| Hex::from_bearing(bearing, 0)) else {
                continue;
            };
            let strength = force.strength.value(view) * if force.pulls { 1.0 } else { -1.0 };
            let at = |cell: Hex| strength / (1 + (source - cell).length()) as f32;
            potentials.iter_mut().zip(Hex::DIRECTIONS).for_each(|(sum, cell)| *sum += at(cell));
            if at(Hex::default()).abs() > strongest.0 {
                strongest = (at(Hex::default()).abs(), Some(force));
            }
        }
        let legal = view.legal();
        let steps = || self.legs.steps.into_iter().zip(potentials).filter(|(step, _)| legal.contains(*step));
        let highest = steps().map(|(_, potential)| potential).reduce(f32::max)?;
        let best: Mask =
            steps().filter(|(_, potential)| *potential == highest).map(|(step, _)| step).collect();
        Some((best, strongest.1.filter(|_| !best.is_empty())?))
    }
}

impl Stateless for Reacting {
    fn choose(&self, view: &dyn View) -> Option<Mask> {
        self.legs.first(view.legal()).or_else(|| Some(self.climb(view)?.0))
    }

    fn reason(&self, view: &dyn View) -> Option<String> {
        if self.legs.first(view.legal()).is_some() {
            return Some(FIRST_REASON.to_owned());
        }
        let (_, force) = self.climb(view)?;
        Some(format!("{} {} hardest", force.source.name, if force.pulls { "pulls" } else { "pushes" }))
    }
}
