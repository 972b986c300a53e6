"""PufferLib 3.0's trainer on its `target` environment, with the settings that it ships and no LSTM."""

import contextlib
import importlib
import io
import os
import sys
import tempfile
import types

import torch

from timing import report


def measure(folder: str) -> None:
    # This module is not used here, and needs pyro, which this torch cannot import.
    sys.modules["pufferlib.sweep"] = types.ModuleType("pufferlib.sweep")
    pufferl = importlib.import_module("pufferlib.pufferl")
    settings = pufferl.load_config("puffer_target")
    settings.update(vec={"backend": "PufferEnv", "num_envs": 1}, rnn_name=None)
    settings["train"].update(device="cpu", data_dir=folder, use_rnn=False, env="target")
    env = pufferl.load_env("puffer_target", settings)
    with contextlib.redirect_stdout(io.StringIO()):
        trainer = pufferl.PuffeRL(settings["train"], env, pufferl.load_policy(settings, env))

    def collect_and_update() -> int:
        before = trainer.global_step
        with contextlib.redirect_stdout(io.StringIO()):
            trainer.evaluate()
            trainer.train()
        return int(trainer.global_step - before)

    shape = {
        key: settings["train"][key] for key in ("update_epochs", "batch_size", "minibatch_size")
    }
    try:
        size = env.single_observation_space.shape[0]
        report(collect_and_update, size, seconds=3, parameters=trainer.model_size, **shape)
    finally:
        trainer.utilization.stop()


torch.set_num_threads(1)
# Importing pufferlib makes a link in the working directory.
with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    measure(scratch)
