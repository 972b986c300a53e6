"""A wrong shape, type or name raises an ordinary exception that names it."""

import numpy as np
import pytest

import hexgym
from common import DUEL
from hexgym import AECEnv, Env, InputError, ParallelEnv, VectorEnv
from hexgym.smac import MultiAgentEnv


def started(env):
    env.reset(seed=0)
    return env


def finished(env, action):
    started(env).step(action)
    return env


def answering(answer):
    return lambda: hexgym.evaluate("duel:soldier,brute", lambda *seen: answer, "random")


def veteran():
    return hexgym.load_mind("veteran", DUEL)


PENNIES = "matching-pennies"
MISTAKES = [
    (lambda: Env("skirmish-3v4"), InputError, "did you mean `skirmish-3v3`"),
    (lambda: Env(3), TypeError, "game"),
    (lambda: Env("missing.toml"), InputError, "missing.toml"),
    (lambda: Env(opponent="vetran"), InputError, "veteran"),
    (lambda: Env(opponent=3), TypeError, "a mind is"),
    (lambda: Env(opponent="prefer:fly"), InputError, "fly"),
    (lambda: Env(oponent="random"), TypeError, "oponent"),
    (lambda: Env(seat=2), InputError, "seat 2"),
    (lambda: Env(seat="third"), InputError, "third"),
    (lambda: Env(role="leader"), InputError, "leader"),
    (lambda: Env("skirmish-10v10", role="faction"), ValueError, "role"),
    (lambda: Env(discount=float("nan")), ValueError, "discount"),
    (lambda: Env(discount="high"), TypeError, "discount"),
    (lambda: Env(render_mode="png"), ValueError, "png"),
    (lambda: Env().step(0), RuntimeError, "reset"),
    (lambda: Env().state(), RuntimeError, "reset"),
    (lambda: Env().reset(seed=-1), ValueError, "seed"),
    (lambda: Env().reset(seed=1.5), TypeError, "seed"),
    (lambda: started(Env()).step(99), ValueError, "99"),
    (lambda: started(Env()).step(-1), ValueError, "-1"),
    (lambda: started(Env()).step(1.0), TypeError, "1.0"),
    (lambda: started(Env()).step(np.zeros(2, int)), TypeError, "one integer"),
    (lambda: finished(Env(PENNIES), 0).step(0), RuntimeError, "reset"),
    (lambda: VectorEnv(num_envs=0), ValueError, "num_envs"),
    (lambda: VectorEnv(num_envs=10**12), ValueError, "num_envs"),
    (lambda: VectorEnv(threads=10**6), ValueError, "threads"),
    (lambda: VectorEnv(autoreset_mode="soon"), ValueError, "soon"),
    (lambda: VectorEnv().step([0]), RuntimeError, "reset"),
    (lambda: VectorEnv(num_envs=2).reset(seed=[1]), ValueError, "2 seeds"),
    (lambda: VectorEnv().reset(options={"reset_mask": [1]}), ValueError, "reset_mask"),
    (lambda: VectorEnv().reset(options={"reset_mask": [False]}), RuntimeError, "reset"),
    (lambda: started(VectorEnv(num_envs=2)).step([0]), ValueError, r"\(2,\), not \(1,\)"),
    (lambda: started(VectorEnv(num_envs=2)).step([0.5, 1]), TypeError, "float64"),
    (lambda: started(VectorEnv(num_envs=2)).step([0, 64]), ValueError, "64 for game 1"),
    (
        lambda: finished(VectorEnv(PENNIES, autoreset_mode="Disabled"), [0]).step([0]),
        RuntimeError,
        "game 0",
    ),
    (lambda: ParallelEnv(ticks=0), ValueError, "ticks"),
    (lambda: ParallelEnv("cliff", ticks=2), ValueError, "ticks"),
    (lambda: ParallelEnv().step({}), RuntimeError, "reset"),
    (lambda: started(ParallelEnv()).step([0, 0]), TypeError, "list"),
    (lambda: started(ParallelEnv()).step({"first": 0}), ValueError, "second"),
    (lambda: started(ParallelEnv()).step({"frist": 0}), InputError, "frist"),
    (lambda: started(ParallelEnv()).step({"first": "slash"}), TypeError, "first"),
    (lambda: ParallelEnv().action_space("third"), KeyError, "third"),
    (lambda: AECEnv().step(0), RuntimeError, "reset"),
    (lambda: started(AECEnv()).step(None), TypeError, "None"),
    (lambda: MultiAgentEnv().step([0]), ValueError, "3 actions"),
    (answering("fly"), InputError, "fly"),
    (answering("cleave"), hexgym.IllegalActionError, "cleave"),
    (answering(64), ValueError, "64"),
    (answering(None), TypeError, "None"),
    (answering([1.0, 0.0]), ValueError, "2 probabilities"),
    (lambda: hexgym.solve(PENNIES, lambda *seen: [float("nan"), 1]), ValueError, "not finite"),
    (lambda: hexgym.solve(PENNIES, lambda *seen: 1 / 0), ZeroDivisionError, "zero"),
    (lambda: hexgym.solve("skirmish-3v3"), InputError, "cannot be solved"),
    (lambda: hexgym.evaluate(DUEL, "random"), InputError, "takes 2 minds"),
    (lambda: hexgym.evaluate(DUEL, "random", 3), TypeError, "not 3"),
    (lambda: hexgym.evaluate(DUEL, "random", "random", episodes=0), InputError, "episodes"),
    (lambda: hexgym.train("first-duel", set={"episods": 5}), InputError, "episodes"),
    (lambda: hexgym.train("first-duel", set={"episodes": None}), ValueError, "episodes"),
    (lambda: hexgym.train({"game": DUEL}), InputError, "trainer"),
    (lambda: hexgym.load_mind("veteran")([0], [1]), ValueError, "game"),
    (lambda: hexgym.load_mind("veteran", "soccer"), InputError, "soccer"),
    (lambda: veteran()([0], [1]), ValueError, "observation has 1"),
    (lambda: veteran()(np.zeros(23), [1]), ValueError, "action_mask has 1"),
    (lambda: veteran()(np.zeros(23), [1], agent=1), ValueError, "second"),
]


@pytest.mark.parametrize(("call", "error", "words"), MISTAKES)
def test_mistake(call, error, words):
    with pytest.raises(error, match=words):
        call()


@pytest.mark.parametrize("game", [DUEL, "skirmish-10v10"])
@pytest.mark.parametrize("name", ["veteran", "ppo", "random"])
def test_a_mind_takes_any_numbers_as_an_observation(game, name):
    name = {"ppo": "ppo-duel" if game == DUEL else "ppo-10v10"}.get(name, name)
    env, mind, rng = started(Env(game)), hexgym.load_mind(name, game), np.random.default_rng(0)
    for _ in range(300):
        observation = rng.choice([0, 1, -1, 0.5, 1e30, np.nan], len(env.observation_names))
        mask = env.action_masks() * rng.integers(2, size=len(env.action_names))
        try:
            assert mask[mind(observation, mask)]
        except ValueError as refusal:
            assert "action_mask" in str(refusal)


@pytest.mark.parametrize("make", [Env, ParallelEnv, lambda **given: VectorEnv(threads=2, **given)])
def test_an_opponent_that_raises_ends_the_episode(make):
    answers = [0]
    env = started(make(opponent=lambda *seen: answers.pop()))
    action = {Env: 0, ParallelEnv: {"first": 0}, VectorEnv: [0]}[type(env)]
    with pytest.raises(IndexError):
        for _ in range(9):
            env.step(action)
    with pytest.raises(RuntimeError, match="reset"):
        env.step(action)


def test_a_mind_that_names_an_action_which_the_game_lacks_plays_and_warns(tmp_path):
    path = tmp_path / "mind.toml"
    path.write_text("kind = 'script'\nrule = [{ do = 'fireball' }, { do = 'rest' }]")
    with pytest.warns(UserWarning, match="action `fireball`"):
        hexgym.load_mind(str(path), DUEL)
    with pytest.warns(UserWarning, match="action `fireball`"):
        started(Env(DUEL, opponent=str(path)))
