"""A mind as an outside program. It reads one request a line, and answers each with one line.

hexgym eval duel:soldier,soldier bot random --program bot="python3 examples/outside_mind.py"
"""

import json
import sys
from typing import Any


def choose(senses: dict[str, Any], legal: list[str]) -> tuple[str, str]:
    wishes = [
        (senses["foe.stunned"], "smash", "the foe cannot evade"),
        (senses["fp"] > 2, "slash", "there is fp to spare"),
        (senses.get("foe.distance", 1) != 1, "close_in", "no foe is next to it"),
        (True, "rest", "it is tired"),
    ]
    return next((action, why) for holds, action, why in wishes if holds and action in legal)


for line in sys.stdin:
    request = json.loads(line)
    action, reason = choose(request["senses"], request["legal"])
    print(json.dumps({"action": action, "reason": reason}), flush=True)
