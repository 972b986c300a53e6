//! Several games as one: each episode is of one of them, drawn at random.

mod spec;

use crate::forms::Part;
use crate::input::Result;
use crate::{Action, Agent, AnyGame, AnyState, Chance, Game, Mask, Outcome, Sink, Spec, Turn, View};

/// How many senses are translated together. A battle reads its first 128 most quickly as one block.
const AT_ONCE: usize = 128;

/// Makes one game of several, so that one mind can train on them all. Each episode draws one with equal chances.
///
/// The games must have as many factions as each other. The mixture has the senses that they all have, the actions
/// that any has, and in each faction as many seats as the largest. Seats that an episode's game lacks are not
/// [active](Game::active).
pub fn mix(games: &[AnyGame]) -> Result<AnyGame> {
    if let [only] = games {
        return Ok(only.clone());
    }
    let spec = spec::merge(&games.iter().map(Game::spec).collect::<Vec<_>>())?;
    let members = games.iter().zip(&*spec.parts).map(|(game, part)| Member::new(game, part, &spec)).collect();
    let largest_state = games.iter().map(Game::global_state_size).fold(0, usize::max);
    Ok(AnyGame::new(Mixture { spec, members, largest_state }))
}

struct Mixture {
    spec: Spec,
    members: Vec<Member>,
    largest_state: usize,
}

/// One of the games, with the lookups that playing it needs besides those of its [`Part`].
struct Member {
    game: AnyGame,
    /// For each of the game's agents, that agent in the mixture.
    agents: Vec<Agent>,
    /// One for each of the game's roles.
    roles: Vec<Translation>,
}

/// How the mixture's senses and actions map to those of one role of one game.
struct Translation {
    senses: Vec<usize>,
    /// For each of the mixture's senses that is a category, its index of each of the game's names.
    names: Vec<Option<Vec<f32>>>,
    /// For each of the mixture's actions, the game's action.
    actions: Vec<Action>,
    /// Whether both have the same senses with the same bounds, so that the game's values need no change.
    has_same_senses: bool,
    has_same_actions: bool,
}

#[derive(Clone)]
struct State {
    /// The index of this episode's game.
    part: usize,
    /// A state for each game.
    states: Vec<AnyState>,
    due: Vec<Agent>,
    /// A buffer for the actions in the game's own terms.
    actions: Vec<Action>,
}

impl Member {
    fn new(game: &AnyGame, part: &Part, mixture: &Spec) -> Self {
        let mut agents = vec![0; part.spec.agents.len()];
        part.agents
            .iter()
            .enumerate()
            .for_each(|(agent, own)| own.iter().for_each(|&own| agents[own] = agent));
        let translate = |own| {
            spec::translate(
                own,
                mixture.roles.iter().find(|role| role.name == own.name).expect("every role was merged"),
            )
        };
        Self { game: game.clone(), agents, roles: part.spec.roles.iter().map(translate).collect() }
    }
}

/// One of the mixture's agents in this episode's game.
struct Seated<'a> {
    game: &'a AnyGame,
    state: &'a AnyState,
    agent: Agent,
    role: usize,
    translation: &'a Translation,
}

impl Mixture {
    #[inline]
    fn playing<'a>(&'a self, state: &'a State) -> (&'a AnyGame, &'a AnyState) {
        (&self.members[state.part].game, &state.states[state.part])
    }

    #[inline]
    fn seated<'a>(&'a self, state: &'a State, agent: Agent) -> Option<Seated<'a>> {
        let (part, (game, own_state)) = (&self.spec.parts[state.part], self.playing(state));
        let agent = part.agents[agent]?;
        let role = part.spec.agents[agent].role;
        Some(Seated {
            game,
            state: own_state,
            agent,
            role,
            translation: &self.members[state.part].roles[role],
        })
    }

    fn list_due(&self, State { part, states, due, .. }: &mut State) {
        let Member { game, agents, .. } = &self.members[*part];
        due.clear();
        due.extend(game.due(&states[*part]).iter().map(|&agent| agents[agent]));
        due.sort_unstable();
    }
}

impl Game for Mixture {
    type State = State;

    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn new_state(&self) -> State {
        let (states, seats) =
            (self.members.iter().map(|member| member.game.new_state()).collect(), self.spec.agents.len());
        State { part: 0, states, due: Vec::with_capacity(seats), actions: vec![0; seats] }
    }

    fn reset<C: Chance + ?Sized>(&self, state: &mut State, chance: &mut C) -> Turn {
        let [die, ..] = chance.roll().dice();
        state.part = chance.pick(die, self.members.len() as u32) as usize;
        let turn = self.members[state.part].game.reset(&mut state.states[state.part], chance);
        self.list_due(state);
        turn
    }

    /// The events have the indices of the episode's own game, which would mislead a reader of the mixture's spec. So none
    /// is recorded.
    fn step<C: Chance + ?Sized, S: Sink + ?Sized>(
        &self,
        state: &mut State,
        actions: &[Action],
        chance: &mut C,
        _sink: &mut S,
    ) -> Turn {
        let (Member { game, agents, roles }, own_state) =
            (&self.members[state.part], &mut state.states[state.part]);
        for &agent in game.due(own_state) {
            state.actions[agent] = roles[game.spec().agents[agent].role].actions[actions[agents[agent]]];
        }
        let turn = game.step(own_state, &state.actions[..agents.len()], chance, &mut ());
        self.list_due(state);
        turn
    }

    fn due<'a>(&'a self, state: &'a State) -> &'a [Agent] {
        &state.due
    }

    fn legal(&self, state: &State, agent: Agent) -> Mask {
        let Some(own) = self.seated(state, agent) else { return self.spec.agents[agent].offered };
        let (legal, actions) =
            (own.game.legal(own.state, own.agent), &self.spec.parts[state.part].actions[own.role]);
        if own.translation.has_same_actions {
            legal
        } else {
            legal.iter().map(|action| actions[action]).collect()
        }
    }

    fn sense(&self, state: &State, agent: Agent, sense: usize) -> f32 {
        self.seated(state, agent).map_or(0.0, |Seated { game, state, agent, translation, .. }| {
            let value = game.sense(state, agent, translation.senses[sense]);
            translation.names[sense].as_ref().map_or(value, |names| names[value as usize])
        })
    }

    fn senses(&self, state: &State, agent: Agent, senses: &[usize], values: &mut [f32]) {
        let Some(Seated { game, state, agent, translation, .. }) = self.seated(state, agent) else {
            return values.fill(0.0);
        };
        if translation.has_same_senses {
            return game.senses(state, agent, senses, values);
        }
        for (senses, values) in senses.chunks(AT_ONCE).zip(values.chunks_mut(AT_ONCE)) {
            let mut own = [0; AT_ONCE];
            own.iter_mut().zip(senses).for_each(|(own, &sense)| *own = translation.senses[sense]);
            game.senses(state, agent, &own[..senses.len()], values);
            for (value, &sense) in values.iter_mut().zip(senses) {
                translation.names[sense].iter().for_each(|names| *value = names[*value as usize]);
            }
        }
    }

    fn observe(&self, state: &State, agent: Agent, observation: &mut [f32]) {
        if let Some(own) = self.seated(state, agent).filter(|own| own.translation.has_same_senses) {
            return own.game.observe(own.state, own.agent, observation);
        }
        let (role, mut values) = (self.spec.role_of(agent), [0.0; AT_ONCE]);
        let value_of = |sense: usize| {
            if sense.is_multiple_of(AT_ONCE) {
                let (senses, count) = (
                    std::array::from_fn::<_, AT_ONCE, _>(|place| sense + place),
                    AT_ONCE.min(role.senses.len() - sense),
                );
                self.senses(state, agent, &senses[..count], &mut values[..count]);
            }
            values[sense % AT_ONCE]
        };
        role.observe(value_of, observation);
    }

    fn rewards<'a>(&'a self, state: &'a State) -> &'a [f32] {
        let (game, state) = self.playing(state);
        game.rewards(state)
    }

    fn outcome(&self, state: &State, faction: usize) -> Outcome {
        let (game, state) = self.playing(state);
        game.outcome(state, faction)
    }

    fn active(&self, state: &State, agent: Agent) -> bool {
        self.seated(state, agent).is_some_and(|own| own.game.active(own.state, own.agent))
    }

    fn health(&self, state: &State, agent: Agent) -> f32 {
        self.seated(state, agent).map_or(0.0, |own| own.game.health(own.state, own.agent))
    }

    fn potential(&self, state: &State, faction: usize) -> f32 {
        let (game, state) = self.playing(state);
        game.potential(state, faction)
    }

    fn global_state_size(&self) -> usize {
        self.largest_state + self.members.len()
    }

    /// The state of the episode's game, padded with zeros, and then which game that is, one-hot.
    fn global_state(&self, state: &State, faction: usize, values: &mut [f32]) {
        let (game, own_state) = self.playing(state);
        values.fill(0.0);
        game.global_state(own_state, faction, &mut values[..game.global_state_size()]);
        values[self.largest_state + state.part] = 1.0;
    }

    fn draw(&self, state: &State) -> String {
        let (game, state) = self.playing(state);
        game.draw(state)
    }

    fn view_in_part(&self, state: &State, agent: Agent, visit: &mut dyn FnMut(usize, &dyn View)) {
        self.seated(state, agent)
            .iter()
            .for_each(|own| visit(state.part, &own.game.view(own.state, own.agent)));
    }
}
