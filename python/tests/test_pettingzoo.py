import numpy as np
import pytest

import hexgym
from common import DUEL, IGNORING_ILLEGAL, legal, pacifist, parallel_episode


def test_the_busy_and_the_dead_can_only_continue_and_all_get_the_result():
    env = hexgym.ParallelEnv("skirmish-3v3", opponent="veteran")
    *steps, (_, _, rewards, terminations, truncations, _) = parallel_episode(env, seed=0)
    only_continue = np.eye(len(env.action_names[env.possible_agents[0]]), dtype=np.int8)[-1]
    kinds = set()
    for _, observations, _, _, _, infos in steps:
        assert list(observations) == env.possible_agents
        for agent, observation in observations.items():
            mask = infos[agent]["action_mask"]
            assert (
                mask.dtype == np.int8 and mask.any() and observation in env.observation_space(agent)
            )
            forced = np.array_equal(mask, only_continue)
            assert forced or not mask[-1]
            kinds.add((forced, bool(observation.any())))
        assert not all(info["action_mask"][-1] for info in infos.values())
    assert kinds == {(False, True), (True, True), (True, False)}
    assert list(rewards.values()) == [-1.0] * 3
    assert all(flag is True for flag in terminations.values())
    assert all(flag is False for flag in truncations.values())


@pytest.mark.parametrize("ticks", [1, 3, 7])
def test_every_step_of_the_fixed_view_takes_its_ticks(ticks):
    env = hexgym.ParallelEnv("duel:soldier,brute", ticks=ticks, discount=0.9)
    *steps, last = parallel_episode(env, seed=2)
    assert {step[5]["first"]["ticks"] for step in steps} == {ticks}
    assert steps[0][5]["first"]["discount"] == pytest.approx(0.9**ticks)
    assert not any(any(step[2].values()) for step in steps)
    assert abs(last[2]["first"]) == pytest.approx(0.9 ** last[5]["first"]["ticks"])


def test_the_fixed_view_shows_nothing_early(tmp_path):
    env = hexgym.ParallelEnv(pacifist(tmp_path), ticks=30)
    steps = parallel_episode(env, seed=0)
    free = [number for number, step in enumerate(steps, 1) if step[5]["first"]["action_mask"][0]]
    # It is free at tick 100 and pauses until 120, and so on.
    assert free[:3] == [4, 8, 12]
    assert (len(steps), steps[-1][5]["first"]["ticks"], steps[-1][4]["first"]) == (67, 20, True)


@IGNORING_ILLEGAL
def test_an_illegal_action_is_flagged_for_its_agent_alone():
    env = hexgym.ParallelEnv("duel:soldier,brute")
    env.reset(seed=0)
    cleave = env.action_names["first"].index("cleave")
    *_, infos = env.step({"first": cleave, "second": cleave})
    assert [(info["illegal"], info["ticks"]) for info in infos.values()] == [(True, 1), (False, 1)]
    strict = hexgym.ParallelEnv("duel:soldier,brute", strict=True)
    strict.reset(seed=0)
    with pytest.raises(hexgym.IllegalActionError, match="first"):
        strict.step({"first": cleave, "second": cleave})


def test_those_free_in_one_tick_do_not_see_each_others_choice():
    env, seen = hexgym.AECEnv(DUEL), set()
    for action in range(3):
        env.reset(seed=0)
        env.step(action)
        assert env.agent_selection == "second"
        seen.add((env.observe("second").tobytes(), env.state().tobytes()))
    assert len(seen) == 1


def test_an_aec_agent_is_told_of_all_the_time_since_it_chose():
    env, rng = hexgym.AECEnv("skirmish-3v3", discount=0.99), np.random.default_rng(0)
    env.reset(seed=0)
    clocks, results = dict.fromkeys(env.agents, 0), {}
    for agent in env.agent_iter():
        _, reward, terminated, truncated, info = env.last()
        clocks[agent] += info["ticks"]
        results[agent] = reward / 0.99 ** info["ticks"]
        env.step(None if terminated or truncated else legal(info["action_mask"], rng))
    assert len(set(clocks.values())) == 1
    assert sorted(results.values()) == pytest.approx([-1] * 3 + [1] * 3, rel=1e-3)


@pytest.mark.parametrize("make", [hexgym.Env, hexgym.VectorEnv, hexgym.AECEnv, hexgym.ParallelEnv])
def test_unknown_options_warn(make):
    with pytest.warns(UserWarning, match="colour"):
        make().reset(seed=0, options={"colour": 1})


def test_max_cycles_truncates():
    env = hexgym.ParallelEnv("skirmish-3v3")
    env.max_cycles = 5
    steps = parallel_episode(env, seed=0)
    assert len(steps) == 5 and all(steps[-1][4].values()) and not any(steps[-1][3].values())


def test_a_critic_sees_what_the_agents_cannot():
    env = hexgym.ParallelEnv("hunt-1v1", opponent="random")
    observations, _ = env.reset(seed=0)
    (agent,) = env.agents
    assert observations[agent][env.observation_names[agent].index("foe.seen")] == 0
    assert env.state() in env.state_space and env.state()[10:20].any()
