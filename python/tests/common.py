import json
import subprocess
import sys

import numpy as np
import pytest

import hexgym

GAMES = hexgym.games()
DUEL = "duel:soldier,soldier"
SLASHER = "prefer:slash,rest"
IGNORING_ILLEGAL = pytest.mark.filterwarnings("ignore:action .* is not legal")


def command(*arguments, **options):
    """Each line that the command prints with --json."""
    done = subprocess.run(
        [sys.executable, "-m", "hexgym", "--json", *map(str, arguments)],
        capture_output=True,
        text=True,
        check=True,
        **options,
    )
    return [json.loads(line) for line in done.stdout.splitlines()]


def script(text, timeout=60):
    done = subprocess.run(
        [sys.executable, "-c", text], capture_output=True, text=True, timeout=timeout, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def legal(mask, rng):
    return int(rng.choice(np.flatnonzero(mask)))


def parallel_episode(env, seed=None):
    """Each step's actions and results, to the end of the episode."""
    if seed is not None:
        env.reset(seed=seed)
    rng, steps = np.random.default_rng(0), []
    while env.agents:
        actions = {agent: legal(mask, rng) for agent, mask in env.action_masks().items()}
        steps.append((actions, *env.step(actions)))
    return steps


def pacifist(folder):
    """A duel that nobody can win, so that it is cut off. Its one action takes 100 ticks."""
    body = folder / "monk.toml"
    body.write_text(
        'name = "monk"\nhp = 5\nfp = 5\n'
        '[[action]]\nname = "sit"\nkind = "rest"\nticks = 100\nrestores = 1\n'
    )
    return f"duel:{body},{body}"
