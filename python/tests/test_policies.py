"""Policies that take a batch and keep a memory, and a mind's play as a data set."""

import copy
import pickle

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import hexgym
from common import DUEL, SLASHER, pacifist


class Uniform(hexgym.Policy):
    def __init__(self):
        self.sizes = []

    def act(self, observations, masks, agents, memories):
        assert memories is None and len(observations) == len(masks) == len(agents)
        self.sizes.append(len(masks))
        return masks


class Counting(hexgym.Policy):
    """Takes its legal actions in turn, from one that depends on its agent."""

    def __init__(self):
        self.sizes = []

    def initial_memory(self, agent):
        return {"agent": agent, "turn": agent}

    def act(self, observations, masks, agents, memories):
        self.sizes.append(len(masks))
        assert [memory["agent"] for memory in memories] == agents.tolist()
        for memory in memories:
            memory["turn"] += 1
        return [
            np.flatnonzero(mask)[memory["turn"] % mask.sum()]
            for mask, memory in zip(masks, memories, strict=True)
        ]


def uniform(observation, mask):
    return mask


@pytest.mark.parametrize("game", [DUEL, "arena-3v3"])
def test_an_evaluation_asks_in_batches_and_plays_as_a_function_would(game):
    policy = Uniform()
    ours, theirs = (
        hexgym.evaluate(game, mind, "random", episodes=100) for mind in (policy, uniform)
    )
    assert ours | {"minds": 0} == theirs | {"minds": 0} and np.mean(policy.sizes) > 10


def test_memories_are_kept_apart_whatever_the_batches(tmp_path):
    game = "skirmish-3v3"
    data = hexgym.record(game, Counting(), 6, seed=2)
    for episode, agent in {*zip(data["episodes"], data["agents"], strict=True)}:
        own = (data["episodes"] == episode) & (data["agents"] == agent)
        for turn, (mask, action) in enumerate(
            zip(data["action_masks"][own], data["actions"][own], strict=True)
        ):
            assert action == np.flatnonzero(mask)[(agent + turn + 1) % mask.sum()]
    result = hexgym.evaluate(game, Counting(), "random", episodes=6, seed=2)
    last = (data["terminations"] | data["truncations"]) & (data["agents"] == 0)
    assert data["rewards"][last].mean() == pytest.approx(result["value"])
    with pytest.raises(hexgym.InputError, match="memory"):
        hexgym.solve("matching-pennies", Counting())
    assert hexgym.solve("matching-pennies", Uniform())["exploitability"] == pytest.approx(
        0, abs=1e-6
    )
    experiment = {"game": DUEL, "opponent": Counting(), "episodes": 60, "trainer.kind": "sarsa"}
    assert (
        len(hexgym.train(experiment, set={"evaluation": {"every": 60, "episodes": 5}}).values) == 1
    )


@pytest.mark.parametrize(
    ("kind", "game", "options"),
    [
        (hexgym.VectorEnv, DUEL, {}),
        (hexgym.VectorEnv, "skirmish-3v3", {"seat": 1}),
        (hexgym.ParallelVectorEnv, "skirmish-3v3", {}),
        (hexgym.ParallelVectorEnv, "skirmish-3v3", {"ticks": 2}),
    ],
)
@pytest.mark.parametrize("make", [Uniform, Counting])
def test_a_vector_asks_for_all_its_games_at_once_and_each_is_as_if_alone(kind, game, options, make):
    policy = make()
    many, one = (
        kind(game, 64, opponent=policy, **options),
        kind(game, 1, opponent=make(), **options),
    )
    many.reset(seed=0), one.reset(seed=63)
    for step in range(60):
        actions = many.sample_actions()
        assert all(
            np.array_equal(ours[63:], alone)
            for ours, alone in zip(many.step(actions)[:4], one.step(actions[63:]), strict=False)
        )
        if step == 20:
            copies = copy.deepcopy(one), pickle.loads(pickle.dumps(one))
        elif step > 20:
            assert data_equivalence(*(other.step(actions[63:]) for other in copies), exact=True)
            assert np.array_equal(copies[0].state(), one.state())
    assert np.average(policy.sizes, weights=policy.sizes) > 16


@pytest.mark.parametrize(
    ("answer", "error", "message"),
    [
        (lambda masks: 0, TypeError, "an answer for each row"),
        (lambda masks: [*masks, *masks], ValueError, r"gave \d+ answers for \d+ rows"),
        (lambda masks: masks[:, :2], ValueError, "2 probabilities"),
        (lambda masks: np.full(len(masks), 99), ValueError, "action 99"),
        (lambda masks: 1 / 0, ZeroDivisionError, "division"),
    ],
)
def test_a_wrong_answer_is_named(answer, error, message):
    class Wrong(hexgym.Policy):
        def act(self, observations, masks, agents, memories):
            return answer(masks)

    with pytest.raises(error, match=message):
        hexgym.evaluate(DUEL, Wrong(), "random", episodes=10)


def test_a_data_set_has_the_transitions_that_the_environment_gives():
    options = {"opponent": SLASHER, "discount": 0.9, "shaping": 0.5}
    data, env = (
        hexgym.record(DUEL, "prefer:jab,rest", 3, seed=5, **options),
        hexgym.Env(DUEL, **options),
    )
    observation, info = env.reset(seed=5)
    for row in (
        dict(zip(data, values, strict=True)) for values in zip(*data.values(), strict=True)
    ):
        assert np.array_equal(row["observations"], observation)
        assert np.array_equal(row["action_masks"], info["action_mask"])
        observation, reward, terminated, truncated, info = env.step(row["actions"])
        assert (row["rewards"], row["discounts"], row["ticks"]) == (
            reward,
            info["discount"],
            info["ticks"],
        )
        assert (row["terminations"], row["truncations"]) == (terminated, truncated)
        assert np.array_equal(row["next_observations"], observation * (not terminated))
        if terminated:
            observation, info = env.reset()
    assert data["terminations"].sum() == 3 and data["episodes"][-1] == 2


def test_a_data_set_that_is_cut_off_can_be_bootstrapped(tmp_path):
    data = hexgym.record(pacifist(tmp_path), "random", 1)
    assert data["truncations"].tolist()[-2:] == [False, True] and data["next_action_masks"].all()
    assert (
        data["next_observations"][-1].any()
        and hexgym.record(DUEL, "random", 0)["actions"].size == 0
    )
    with pytest.raises(ValueError, match="record them in parts"):
        hexgym.record("skirmish-3v3", "random", 10**9)
