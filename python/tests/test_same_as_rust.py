"""The same seed and actions give the episode that `hexgym watch` shows."""

import pytest

import hexgym
from common import GAMES, SLASHER, command


def watched(game, minds, episode=0):
    return command("watch", game, *minds, "--seed", 7, "--episode", episode)


def random_minds(game):
    return ["random"] * len(hexgym.describe(game)["factions"])


@pytest.mark.parametrize("game", GAMES)
def test_aec(game):
    *steps, end = watched(game, random_minds(game))
    env = hexgym.AECEnv(game, role="faction", render_mode="ansi")
    env.reset(seed=7)
    for step in steps:
        for choice in step["choices"]:
            # The board stays as it was until all who are free have chosen.
            assert (env.agent_selection, env.render()) == (choice["agent"], step["board"])
            env.step(env.action_names[choice["agent"]].index(choice["action"]))
    assert env.render() == end["board"]
    assert all((env.truncations if end["cut_off"] else env.terminations).values())


@pytest.mark.parametrize("ticks", [None, 1])
@pytest.mark.parametrize("game", ["duel:soldier,brute", "skirmish-10v10", "soccer"])
def test_parallel(game, ticks):
    *steps, end = watched(game, random_minds(game))
    env = hexgym.ParallelEnv(game, role="faction", ticks=ticks, render_mode="ansi")
    env.reset(seed=7)
    at, clock = {step["tick"]: step for step in steps}, 0
    while env.agents:
        if clock in at:
            assert env.render() == at[clock]["board"]
        choices = at.pop(clock, {"choices": []})["choices"]
        *_, infos = env.step(
            {one["agent"]: env.action_names[one["agent"]].index(one["action"]) for one in choices}
        )
        assert not any(info["illegal"] for info in infos.values())
        clock += infos[env.possible_agents[0]]["ticks"]
    assert (at, clock, env.render()) == ({}, end["tick"], end["board"])


@pytest.mark.parametrize(
    ("game", "mind"), [("duel:soldier,brute", SLASHER), ("skirmish-10v10", "veteran")]
)
def test_gymnasium_with_a_loaded_mind_against_a_random_one(game, mind):
    env = hexgym.Env(game, opponent="random", render_mode="ansi")
    learner = hexgym.load_mind(mind, game)
    for episode in range(3):
        learner.reset()
        (observation, info), done, clock = env.reset(seed=None if episode else 7), False, 0
        while not done:
            action = learner(observation, info["action_mask"], info["agent"])
            observation, _, terminated, truncated, info = env.step(action)
            done, clock = terminated or truncated, clock + info["ticks"]
        end = watched(game, [mind, "random"], episode)[-1]
        assert (clock, env.render()) == (end["tick"], end["board"])
