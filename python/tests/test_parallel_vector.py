"""The vector of multi-agent games, and pools of opponents and of games."""

import copy
import pickle

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import hexgym
from common import DUEL, SLASHER, pacifist, parallel_episode


def play(env, steps):
    return [copy.deepcopy(env.step(env.sample_actions())) for _ in range(steps)]


@pytest.mark.parametrize(
    ("game", "options"),
    [
        (DUEL, {}),
        ("arena-3v3", {"opponent": ["brawler", "random"], "shaping": 1.0, "discount": 0.99}),
        ("skirmish-3v3", {"ticks": 3, "max_cycles": 20}),
        ("capture-the-flag", {"opponent": "veteran", "seat": 1, "max_cycles": 60}),
        (["arena-3v3", "arena-5v5"], {"opponent": "veteran"}),
        ("rock-paper-scissors", {}),
    ],
)
def test_each_game_is_that_of_a_parallel_env(game, options):
    vector = hexgym.ParallelVectorEnv(game, 5, threads=2, **options)
    envs = [hexgym.ParallelEnv(game, **options) for _ in range(5)]
    names, ends = vector.possible_agents, 0
    observations, info = vector.reset(seed=7)
    expected = [env.reset(seed=7 + index) for index, env in enumerate(envs)]
    for _ in range(150):
        for index, (own, infos) in enumerate(expected):
            assert np.array_equal(observations[index], [own[name] for name in names])
            assert np.array_equal(
                info["action_mask"][index], [infos[name]["action_mask"] for name in names]
            )
            assert np.array_equal(vector.state()[index], envs[index].state())
            for key in ("ticks", "discount", "opponent"):
                assert (info[key][index] if key in info else None) == infos[names[0]].get(key)
        assert not observations[~info["alive"]].any()
        actions = vector.sample_actions()
        observations, *results, info = vector.step(actions)
        for index, env in enumerate(envs):
            if not env.agents:
                expected[index], ends = env.reset(), ends + 1
                assert not any(result[index].any() for result in results)
                continue
            step = env.step(dict(zip(names, actions[index], strict=True)))
            expected[index] = step[0], step[4]
            for result, own in zip(results, step[1:4], strict=True):
                assert result[index].tolist() == [own[name] for name in names]
    assert ends > 0


def test_resetting_in_the_same_step_keeps_what_the_episode_ended_with():
    same, manual = (
        hexgym.ParallelVectorEnv(
            "skirmish-3v3", 6, opponent="brawler", autoreset_mode=mode, copy=mode == "Disabled"
        )
        for mode in ("SameStep", "Disabled")
    )
    same.reset(seed=0), manual.reset(seed=0)
    ends = 0
    for _ in range(150):
        actions = same.sample_actions()
        observations, rewards, terminated, truncated, info = same.step(actions)
        last, expected, *_, last_info = manual.step(actions)
        assert np.array_equal(rewards, expected) and np.array_equal(info["won"], expected[:, 0] > 0)
        if (over := (terminated | truncated)[:, 0]).any():
            assert np.array_equal(info["final_obs"], last[over])
            assert np.array_equal(info["final_state"], manual.state()[over])
            with pytest.raises(RuntimeError, match="is over: reset it"):
                manual.step(actions)
            last, last_info = manual.reset(options={"reset_mask": over})
            ends += 1
        assert np.array_equal(observations, last) and not observations.flags.writeable
        assert np.array_equal(info["action_mask"], last_info["action_mask"])
    assert ends > 3


def test_copies_and_pickles_have_the_same_future():
    env = hexgym.ParallelVectorEnv(["arena-3v3", "skirmish-3v3"], 3, opponent=["veteran", "random"])
    env.reset(seed=1)
    play(env, 70)
    copies = copy.deepcopy(env), pickle.loads(pickle.dumps(env))
    expected = play(env, 70)
    assert all(data_equivalence(play(other, 70), expected, exact=True) for other in copies)


def test_a_wrong_shape_or_type_is_named_and_steps_no_game():
    env = hexgym.ParallelVectorEnv("skirmish-3v3", 2, opponent="random", strict=True)
    with pytest.raises(RuntimeError, match="call reset"):
        env.step(np.zeros((2, 3), int))
    env.reset(seed=0)
    actions, untouched = env.sample_actions(), copy.deepcopy(env)
    illegal = np.where([[False] * 3, [False, False, True]], env.action_masks().argmin(2), actions)
    for wrong, error, message in [
        (actions.T, ValueError, r"shape \(2, 3\), not \(3, 2\)"),
        (actions.ravel(), ValueError, r"shape \(2, 3\), not \(6,\)"),
        ([[0, 0, 0], [0]], ValueError, "rows differ"),
        (actions.astype(np.float32), TypeError, "integers, not float32"),
        ({"a": 1}, TypeError, "integers, not object"),
        (None, TypeError, "integers, not object"),
        (actions + np.array([[0], [1000]]), ValueError, "in game 1 is not from 0"),
        (actions - 1000, ValueError, "in game 0 is not from 0"),
        (illegal, hexgym.IllegalActionError, "is not legal"),
    ]:
        with pytest.raises(error, match=message):
            env.step(wrong)
    assert data_equivalence(
        env.step(np.asfortranarray(actions, np.uint8)), untouched.step(actions), exact=True
    )
    with pytest.raises(ValueError, match="num_envs is 1000000000"):
        hexgym.ParallelVectorEnv(DUEL, 10**9)


def test_a_cut_off_gives_each_survivor_a_last_observation(tmp_path):
    env = hexgym.ParallelVectorEnv(pacifist(tmp_path), 1)
    env.reset(seed=0)
    while not (step := env.step(env.sample_actions()))[3].any():
        pass
    assert step[3].all() and not step[2].any() and step[0].any(2).all() and step[4]["discount"] == 1


def test_a_pool_draws_by_weight_and_each_episode_is_that_of_its_opponent_alone():
    names = ["random", SLASHER]
    pool = [names[0], {"mind": names[1], "weight": 3}]
    drawn = hexgym.VectorEnv(DUEL, 4000, opponent=pool).reset(seed=0)[1]["opponent"]
    assert abs(drawn.mean() - 0.75) < 0.03
    single, parallel = hexgym.Env(DUEL, opponent=pool), hexgym.ParallelEnv(DUEL, opponent=pool)
    for seed in range(12):
        assert single.reset(seed=seed)[1]["opponent"] == drawn[seed]
        steps = parallel_episode(parallel, seed)
        assert all(
            info.pop("opponent") == drawn[seed] for step in steps for info in step[5].values()
        )
        alone = parallel_episode(hexgym.ParallelEnv(DUEL, opponent=names[drawn[seed]]), seed)
        assert data_equivalence(steps, alone, exact=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"opponent": []}, "lists 0 minds"),
        ({"opponent": ["random", "self"]}, "cannot be in a list"),
        ({"opponent": [{"mind": "random", "weight": 0}]}, "a weight is 0"),
        ({"opponent": [{"mind": "random", "weight": float("nan")}]}, "a weight is nan"),
        ({"opponent": [{"name": "random"}]}, "'mind' and 'weight'"),
        ({"opponent": ["random", "vetran"]}, "did you mean `veteran`"),
        ({"opponent": [("random", 3)]}, "a mind is a name"),
        ({"game": []}, "lists 0 games"),
        ({"game": [DUEL, "three-way"]}, "factions"),
    ],
)
def test_a_wrong_pool_is_named(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        hexgym.Env(**options)
