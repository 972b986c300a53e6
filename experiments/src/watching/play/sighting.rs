//! The part of a game's state that one agent can see.

use crate::base::columns;
use hexgym_env::combat::SkillKind;
use hexgym_env::scene::{Figure, Place, Scene, Stage, Thing};
use hexgym_env::{Action, Agent, AnyGame, AnyState, Event, Game};
use std::collections::{BTreeMap, BTreeSet};

pub(crate) struct Sighting<'a> {
    pub stage: Option<Stage<'a>>,
    /// The combatants in sight.
    pub figures: BTreeMap<Agent, Figure>,
    /// On a board, the cells in sight.
    cells: BTreeSet<Place>,
    things: Vec<Thing>,
    /// The game's own drawing of its state, for a game that is not a combat and so hides nothing.
    text: Option<String>,
    /// Each faction's score, which is public.
    scores: Vec<u32>,
    /// For a leader, the members of the squad that it decides for.
    squad: Vec<Agent>,
    /// Whether the player commands an army, and so is shown the body of each combatant in sight.
    pub has_army: bool,
}

impl<'a> Sighting<'a> {
    /// What `player` can see in `state`. A leader, or the commander of an army, sees what all its faction does.
    pub fn of(game: &'a AnyGame, state: &AnyState, player: Agent, has_army: bool) -> Self {
        let (spec, Scene { figures, mut things, scores, .. }) = (game.spec(), Scene::of(game, state));
        let (own, stage) = (&spec.agents[player], Stage::of(game, state));
        let lends_eyes = |agent: Agent| {
            agent == player
                || ((has_army || own.bodies().is_empty()) && spec.agents[agent].faction == own.faction)
        };
        let eyes = figures.iter().enumerate().filter(|(agent, figure)| figure.present && lends_eyes(*agent));
        let cells: BTreeSet<Place> = eyes
            .filter_map(|(agent, figure)| Some(stage?.field_of_view(agent, figure.place?)))
            .flatten()
            .collect();
        things.retain(|thing| cells.contains(&thing.place));
        let text = figures.is_empty().then(|| game.draw(state));
        let seen = |(_, figure): &(Agent, Figure)| {
            figure.present && figure.place.is_none_or(|place| cells.contains(&place))
        };
        let mut figures: BTreeMap<Agent, Figure> = figures.into_iter().enumerate().filter(seen).collect();
        let in_sight: BTreeSet<Agent> = figures.keys().copied().collect();
        for (agent, figure) in &mut figures {
            figure.target = figure.target.filter(|target| in_sight.contains(target));
            figure.order = figure.order.filter(|_| lends_eyes(*agent));
        }
        let squad = stage.map_or_else(Vec::new, |stage| stage.briefed(state, player));
        Self { stage, figures, cells, things, text, scores, squad, has_army }
    }

    /// The label that the player sees for an agent. A combatant's real name is hidden, as it would reveal its body.
    pub fn label(game: &AnyGame, player: Agent, agent: Agent) -> String {
        let label = Stage::all(game)
            .next()
            .filter(|_| !game.spec().agents[agent].bodies().is_empty())
            .map(|stage| stage.label(agent));
        let label = label.unwrap_or_else(|| game.spec().agents[agent].name.clone());
        if agent == player { format!("{label} (you)") } else { label }
    }

    /// An agent's label, which for the commander of an army is followed by its type.
    pub fn name(&self, game: &AnyGame, player: Agent, agent: Agent) -> String {
        match self.stage.filter(|_| self.has_army).and_then(|stage| stage.body(agent)) {
            Some(body) => {
                format!("{} {}", Self::label(game, Agent::MAX, agent), game.spec().bodies[body].shown_name())
            }
            None => Self::label(game, player, agent),
        }
    }

    /// What a legal action of `agent` would do and to whom, if it is aimed at someone.
    pub fn aim(&self, game: &AnyGame, state: &AnyState, agent: Agent, action: Action) -> Option<String> {
        let (skill, target) = self.stage?.aim(state, agent, action)?;
        let aim = format!("{} at {}", skill.name, self.name(game, agent, target));
        Some(match skill.kind {
            SkillKind::Attack => format!(
                "{aim}: hit {}, power {}, {} ticks",
                skill.attack.hit, skill.attack.power, skill.ticks
            ),
            _ => format!("{aim}: {} ticks", skill.ticks),
        })
    }

    /// Whether the player may be told of this kind of event. Another faction's orders and promotions are hidden.
    pub fn can_show(game: &AnyGame, player: Agent, event: &Event) -> bool {
        let faction = |agent: Agent| game.spec().agents[agent].faction;
        !matches!(*event, Event::Ordered { agent, .. } | Event::Promoted { agent, .. } if faction(agent) != faction(player))
    }

    /// Draws the board, with unseen open ground left blank, followed by a line for each combatant in sight.
    pub fn draw(&self, game: &AnyGame, player: Agent, tick: u64) -> String {
        let board = self.stage.map(|stage| {
            let standing: BTreeMap<Place, Agent> =
                self.figures.iter().filter_map(|(agent, figure)| Some((figure.place?, *agent))).collect();
            stage.map().draw(|x, y| {
                match (standing.get(&[x, y]), self.things.iter().find(|thing| thing.place == [x, y])) {
                    (Some(&agent), _) => {
                        Some(if agent == player { "@".to_owned() } else { stage.label(agent) })
                    }
                    (_, Some(thing)) => Some(if thing.flag { "F" } else { "*" }.to_owned()),
                    _ => (!self.cells.contains(&[x, y]) && stage.map().terrain(x, y).symbol == '.')
                        .then(String::new),
                }
            })
        });
        let row = |(&agent, figure): (&Agent, &Figure)| {
            let (name, left) = (
                |other| self.name(game, player, other),
                figure.until.map_or(0, u64::from).saturating_sub(tick),
            );
            let mut doing = match figure.doing {
                Some(action) => format!("{} for {left}", game.spec().role_of(agent).actions[action]),
                None if figure.stunned => format!("stunned for {left}"),
                None => "free".to_owned(),
            };
            doing.extend(figure.target.map(|target| format!(" at {}", name(target))));
            doing.extend(figure.notes.iter().map(|note| format!(", {note}")));
            doing.extend(figure.carrying.then_some(", with a flag"));
            doing.extend(figure.order.map(|(kind, [x, y])| format!(", ordered to {kind} at {x}, {y}")));
            doing.extend(self.squad.contains(&agent).then_some(" <- in the squad that you decide for"));
            doing.extend((self.has_army && agent == player).then_some(" <- @"));
            let regard = self.stage.and_then(|stage| stage.regard(player, agent));
            [
                [name(agent)].into_iter().chain(regard).collect::<Vec<_>>().join(" "),
                format!("{} hp", figure.hp),
                format!("{} fp", figure.fp),
                doing,
            ]
        };
        let scores = game.spec().factions.iter().zip(&self.scores);
        let scores: Vec<String> = scores.map(|(name, score)| format!("{name} {score}")).collect();
        let has_scored = self.scores.iter().any(|&score| score > 0);
        let scores = if has_scored { format!("score: {}\n", scores.join(", ")) } else { String::new() };
        self.text.clone().or(board).unwrap_or_default() + &columns(self.figures.iter().map(row)) + &scores
    }
}
