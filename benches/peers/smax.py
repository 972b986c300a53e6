"""JaxMARL's SMAX on `10m_vs_11m`: both teams play random legal actions, and the living count."""

import contextlib
import os
import sys
from typing import Any

# XLA reads these when it is imported. Its YNNPACK fusions would slow SMAX several times over.
os.environ["JAX_PLATFORMS"] = "cpu"
os.environ["XLA_FLAGS"] = "--xla_cpu_experimental_ynn_fusion_type="

import jax
import jax.numpy as jnp

from timing import report

with contextlib.redirect_stdout(sys.stderr):
    from jaxmarl.environments.smax import SMAX, map_name_to_scenario

sys.stdout = sys.__stdout__

# The batch at which SMAX is fastest on this map.
GAMES = 24
STEPS = 100
ENV = SMAX(scenario=map_name_to_scenario("10m_vs_11m"))
TEAMS = [[agent for agent in ENV.agents if agent.startswith(side)] for side in ("ally", "enemy")]


def step(key: Any, state: Any) -> tuple[Any, tuple[Any, Any]]:
    """Return the next state, the decisions made, and a sum that keeps observations from being elided."""
    step_key, *team_keys = jax.random.split(key, 1 + len(TEAMS))
    legal, actions = ENV.get_avail_actions(state), dict[str, Any]()
    for team, team_key in zip(TEAMS, team_keys, strict=True):
        ranks = jnp.cumsum(jnp.stack([legal[agent] for agent in team]).astype(jnp.int32), axis=1)
        draws = jax.random.uniform(team_key, (len(team), 1)) * ranks[:, -1:]
        actions.update(zip(team, jnp.argmax(ranks > draws, axis=1), strict=True))
    observations, following, rewards, _, _ = ENV.step(step_key, state, actions)
    kept = jnp.sum(sum(observations[agent] for agent in ENV.agents)) + sum(rewards.values())
    return following, (state.unit_alive.sum(), kept)


def rollout(key: Any, states: Any) -> tuple[Any, Any, Any, Any]:
    """Step every game many times inside one compiled loop."""

    def step_all(states: Any, key: Any) -> tuple[Any, list[Any]]:
        states, sums = jax.vmap(step)(jax.random.split(key, GAMES), states)
        return states, [each.sum() for each in sums]

    key, used = jax.random.split(key)
    states, (decisions, kept) = jax.lax.scan(step_all, states, jax.random.split(used, STEPS))
    return key, states, decisions.sum(), kept.sum()


def measure() -> None:
    """Compile ahead of time, so that only play is timed."""
    key = jax.random.PRNGKey(0)
    states = jax.jit(lambda key: jax.vmap(ENV.reset)(jax.random.split(key, GAMES))[1])(key)
    states = jax.tree.map(lambda leaf: jnp.asarray(leaf, dtype=leaf.dtype), states)
    compiled = jax.jit(rollout).lower(key, states).compile()

    def work() -> int:
        nonlocal key, states
        key, states, decisions, _ = jax.block_until_ready(compiled(key, states))
        return int(decisions)

    report(work, observation_size=int(ENV.obs_size))


measure()
