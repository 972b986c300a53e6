//! Deliberative minds, which plan a path to or away from a target. They follow it until the target moves or the
//! way is blocked.

use super::context::BindContext;
use super::stateless::Otherwise;
use super::steering::{Beacon, BoundBeacon, FIRST_REASON, Legs, bearing_senses};
use super::{Design, items};
use crate::AnyMind;
use crate::pathfinding::{Aim, Route, Search, Walker};
use hexgym_env::board::{Hex, KnownMap};
use hexgym_env::combat::Body;
use hexgym_env::input::{Node, Result};
use hexgym_env::{Action, Mind, Rng, View};
use std::sync::Arc;

const MOST_STEPS: u32 = 1000;

pub(crate) struct Deliberative {
    file: Node,
    search: usize,
    goals: Vec<Goal<Beacon>>,
}

struct Goal<Target> {
    target: Target,
    /// Builds the aim from the target's cell and `steps`: either `Aim::Near` or `Aim::Far`.
    aim: fn(Hex, u32) -> Aim,
    steps: u32,
}

impl Design for Deliberative {
    const KEYS: &[&str] = &["search", "goal", "first", "otherwise"];

    fn read(file: &Node) -> Result<Self> {
        let goal = |table: &Node| {
            table.only(&["to", "from", "steps", "when", "optional"])?;
            let (target, aim, usual): (_, fn(_, _) -> _, _) = match (table.get("to"), table.get("from")) {
                (Some(to), None) => (to, Aim::Near, 1),
                (None, Some(from)) => (from, Aim::Far, 6),
                _ => return Err(table.error("a goal has either a `to` or a `from`")),
            };
            let steps = table.read_or("steps", usual, |node| node.whole(0..=MOST_STEPS))?;
            Ok(Goal { target: Beacon::read(table, target)?, aim, steps })
        };
        file.need("goal")?;
        let names = Search::ALL.map(|(name, _)| name);
        Ok(Self {
            file: file.clone(),
            search: file.read_or("search", names.len() - 1, |node| node.one_of("search", &names))?,
            goals: items(file, "goal")?.iter().map(goal).collect::<Result<_>>()?,
        })
    }

    fn bind(&self, context: &BindContext) -> Result<AnyMind> {
        let (legs, mut goals) = (Legs::bind(&self.file, context)?, Vec::new());
        let (Some(chart), Some(body), Some(post)) =
            (&context.spec.known_map, context.body, bearing_senses(context, "post"))
        else {
            return Err(self
                .file
                .get("kind")
                .unwrap_or(&self.file)
                .error("to plan, it must know where it is: the game needs one fixed map, and `+compass` after its name"));
        };
        for Goal { target, aim, steps } in &self.goals {
            match target.bind(context) {
                Err(_) if target.optional => {}
                bound => goals.push(Goal { target: bound?, aim: *aim, steps: *steps }),
            }
        }
        let planner = Planner {
            search: self.search,
            goals,
            chart: chart.clone(),
            faction: context.faction,
            body: body.clone(),
            post,
        };
        let otherwise = Otherwise(context.otherwise.clone());
        Ok(AnyMind::new(Deliberating { planner: Arc::new(planner), legs, otherwise, plan: None }))
    }
}

struct Planner {
    /// An index into [`Search::ALL`].
    search: usize,
    goals: Vec<Goal<BoundBeacon>>,
    chart: Arc<KnownMap>,
    faction: usize,
    body: Body,
    /// The indices of the two senses that give the bearing of the faction's post. The post's cell is known, so
    /// they tell the mind where it is.
    post: [usize; 2],
}

#[derive(Clone)]
struct Deliberating {
    planner: Arc<Planner>,
    legs: Legs,
    otherwise: Otherwise,
    /// The plan that the last choice followed, if it followed one.
    plan: Option<PlannedPath>,
}

#[derive(Clone)]
struct PlannedPath {
    goal: usize,
    aim: Aim,
    /// The route. Each cell is removed from it as the mind steps there.
    route: Route,
    fresh: bool,
}

impl Deliberating {
    /// Returns the next step for the first goal that has a path. The last plan is reused if it still fits.
    fn step(&mut self, view: &dyn View) -> Option<Action> {
        let Planner { search, goals, chart, faction, body, post } = &*self.planner;
        let ((origin, facing), legal) = (chart.posts[*faction], view.legal());
        let here = origin - Hex::from_bearing(post.map(|sense| view.sense(sense) as i32), facing);
        let (walker, steps) = (Walker::new(&chart.map, body, facing), self.legs.steps);
        let follow = |plan: &mut PlannedPath| {
            let next = plan.route.cells.as_mut()?.pop()?;
            (0..6)
                .find(|&turn| walker.step(here, turn) == next)
                .map(|turn| steps[turn])
                .filter(|&step| legal.contains(step))
        };
        let mut kept = self.plan.take().map(|plan| PlannedPath { fresh: false, ..plan });
        goals.iter().enumerate().find_map(|(index, goal)| {
            let aim = (goal.aim)(here + Hex::from_bearing(goal.target.bearing(view)?, facing), goal.steps);
            let afresh = || {
                let blocked: Vec<Hex> = (0..6)
                    .filter(|&turn| !legal.contains(steps[turn]))
                    .map(|turn| walker.step(here, turn))
                    .collect();
                PlannedPath {
                    goal: index,
                    aim,
                    route: Search::ALL[*search].1.route(walker, here, aim, &blocked),
                    fresh: true,
                }
            };
            let mut plans =
                kept.take_if(|plan| plan.aim == aim).into_iter().chain(std::iter::once_with(afresh));
            let (step, plan) = plans.find_map(|mut plan| Some((follow(&mut plan)?, plan)))?;
            self.plan = Some(plan);
            Some(step)
        })
    }
}

impl Mind for Deliberating {
    fn act(&mut self, view: &dyn View, rng: &mut Rng) -> Action {
        if let Some(first) = self.legs.first(view.legal()) {
            self.plan = None;
            return first.pick(rng);
        }
        self.step(view).unwrap_or_else(|| self.otherwise.act(view, rng))
    }

    fn reset(&mut self) {
        self.plan = None;
        self.otherwise.reset();
    }

    fn fell_back(&self, view: &dyn View) -> bool {
        self.plan.is_none() && self.legs.first(view.legal()).is_none()
    }

    fn reason(&self, view: &dyn View) -> String {
        let Some(PlannedPath { goal, aim, route, fresh }) = &self.plan else {
            return self
                .legs
                .first(view.legal())
                .map_or_else(|| self.otherwise.reason(view), |_| FIRST_REASON.to_owned());
        };
        let (way, name) = (
            if matches!(aim, Aim::Near(..)) { "to" } else { "away from" },
            &self.planner.goals[*goal].target.name,
        );
        match fresh {
            true => format!(
                "a path {way} {name} of {} ticks; {} expanded {} nodes",
                route.cost,
                Search::ALL[self.planner.search].0,
                route.expanded
            ),
            false => format!("on its path {way} {name}"),
        }
    }
}
