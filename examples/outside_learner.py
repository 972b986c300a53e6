"""An outside program that learns by Q-learning while it plays, and keeps its table in a file.

hexgym eval duel:soldier,soldier bot random --threads 1 --program bot="python3 examples/outside_learner.py table.json"
"""

import json
import sys
from pathlib import Path
from typing import Any

RATE, EXPLORATION, DISCOUNT = 0.1, 0.1, 0.98

file = Path(sys.argv[1])
table: dict[str, dict[str, float]] = json.loads(file.read_text()) if file.exists() else {}
# For each mind that is playing, the row and the action of its last decision.
last: dict[int, tuple[dict[str, float], str]] = {}


def row_of(senses: dict[str, Any]) -> dict[str, float]:
    return table.setdefault(f"{senses.get('fp')} {senses.get('foe.action')}", {})


for line in sys.stdin:
    told = json.loads(line)
    # An episode that has terminated comes with no senses, and has no future.
    row = row_of(told["senses"]) if "senses" in told else {}
    values = {action: row.get(action, 0.0) for action in told.get("legal", [])}
    if (previous := last.pop(told["mind"], None)) and not told.get("first"):
        old_row, action = previous
        target = told["reward"] + DISCOUNT * max(values.values(), default=0.0)
        old_row[action] = (1 - RATE) * old_row.get(action, 0.0) + RATE * target
    if "end" not in told:
        explores, choice = told["random"] < EXPLORATION * 2**32, told["random"] % len(values)
        action = told["legal"][choice] if explores else max(values, key=lambda name: values[name])
        last[told["mind"]] = (row, action)
        print(json.dumps({"action": action, "learn": True}), flush=True)

file.write_text(json.dumps(table))
