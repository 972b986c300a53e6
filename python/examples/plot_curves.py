"""Train with two algorithms, and plot their curves to curves.png. Needs pandas and matplotlib."""

import matplotlib.pyplot as plt
import pandas as pd

import hexgym

for kind in ["q-learning", "sarsa"]:
    training = hexgym.train("first-duel", set={"trainer.kind": kind, "episodes": 100_000})
    values = pd.DataFrame(training.curves).groupby("episodes")["value"]
    values.mean().plot(label=kind, ylabel="value", legend=True)
    plt.fill_between(values.min().index, values.min(), values.max(), alpha=0.2)
plt.savefig("curves.png")
