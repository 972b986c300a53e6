"""Runs an unmodified EPyMARL on hexgym's games.

python -m hexgym.epymarl EPYMARL/src/main.py --config=qmix with env_args.map_name=arena-3v3
"""

import importlib
import runpy
import sys
from pathlib import Path

from hexgym.smac import MultiAgentEnv


def main() -> None:
    if len(sys.argv) < 2 or not Path(sys.argv[1]).is_file():
        sys.exit("error: name EPyMARL's src/main.py first, and then give its own arguments")
    script = Path(sys.argv[1]).resolve()
    sys.path.insert(0, str(script.parent))
    importlib.import_module("envs").REGISTRY["hexgym"] = MultiAgentEnv
    # EPyMARL adds ".yaml" to the name, and joins it to its own folder unless it is absolute.
    sys.argv = [str(script), f"--env-config={Path(__file__).with_suffix('')}", *sys.argv[2:]]
    runpy.run_path(str(script), run_name="__main__")


if __name__ == "__main__":
    main()
