"""Writes `version-1-pickles.gz`. It must be run with hexgym as it was at commit e4e0cee.

The file maps each case's name to a pickle made in mid-episode, to where that environment stood, and to where
it stood after as many steps again.
"""

import gzip
import pickle
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np

import hexgym

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent))

from positions import position, step

# Version 1 of `veteran` rests for ever beside a foe when both have this body.
PIKES = """
map.rows = ["..........", ".........."]
zones.rear = { x = [8, 9] }
[[body]]
name = "pike"
hp = 200
fp = 6
action = [
    { name = "thrust", kind = "attack", ticks = 4, hit = 75, power = 8 },
    { name = "rest", kind = "rest", ticks = 3, restores = 3 },
]
[[faction]]
name = "red"
leader = true
members = [{ body = "pike", at = [2, 0] }]
[[faction]]
name = "blue"
start = "rear"
members = [{ body = "pike", at = [3, 0] }, "soldier", "brute", "archer", "healer"]
"""
FILES = {
    # Version 1 of `veteran` rests for ever against a foe that cannot hurt it.
    "monk.toml": 'name = "monk"\nhp = 400\nfp = 5\n'
    'action = [{ name = "sit", kind = "rest", ticks = 2, restores = 1 }]\n',
    "script.toml": 'kind = "script"\notherwise = "veteran"\nrule = [{ when = "fp < 1", do = "rest" }]\n',
    "faction.toml": 'kind = "faction"\n',
    "pikes.toml": PIKES,
}
KINDS = {
    "single": hexgym.Env,
    "vector": lambda game, **options: hexgym.VectorEnv(game, 2, threads=2, **options),
    "parallel": hexgym.ParallelEnv,
    "fixed": lambda game, **options: hexgym.ParallelEnv(game, ticks=1, **options),
    "aec": hexgym.AECEnv,
}


def cases():
    for kind, make in KINDS.items():
        yield f"{kind}-duel", make("duel:monk.toml,soldier", opponent="veteran"), 6
        yield f"{kind}-battle", make("party-4v4", opponent="veteran"), 14
    yield "champion", hexgym.Env("pikes.toml", opponent="champion"), 6
    yield "script", hexgym.Env("party-4v4", opponent="script.toml"), 14
    yield "faction", hexgym.Env("party-4v4", opponent="faction.toml"), 14
    yield "loaded", hexgym.Env("party-4v4", opponent=hexgym.load_mind("veteran")), 14
    # The caller leads, so its members are played by the role's default or by the ally.
    yield "default", hexgym.Env("pikes.toml", opponent="prefer:wait", role="leader"), 3
    yield "ally", hexgym.Env("pikes.toml", opponent="prefer:wait", role="leader", ally="veteran"), 3


def main():
    samples = {}
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name, text in FILES.items():
            Path(name).write_text(text)
        for name, env, steps in cases():
            env.reset(seed=3)
            env.reset()
            rng = np.random.default_rng(0)
            for _ in range(steps):
                step(env, rng)
            samples[name] = {"pickle": pickle.dumps(env), "steps": steps, "position": position(env)}
            rng = np.random.default_rng(1)
            for _ in range(steps):
                step(env, rng)
            samples[name]["later"] = position(env)
    (HERE / "version-1-pickles.gz").write_bytes(gzip.compress(pickle.dumps(samples), mtime=0))


if __name__ == "__main__":
    main()
