"""Trains BenchMARL's MAPPO in the arena, with one network for the whole faction."""

import sys

from benchmarl.algorithms import MappoConfig
from benchmarl.experiment import Experiment, ExperimentConfig
from benchmarl.models.mlp import MlpConfig

from hexgym.benchmarl import Task

config = ExperimentConfig.get_from_yaml()
config.max_n_frames = int(sys.argv[1]) if len(sys.argv) > 1 else 576_000
config.lr = 0.001
config.on_policy_n_envs_per_worker = 128
config.on_policy_collected_frames_per_batch = 9_600
config.on_policy_minibatch_size = 1_200
config.on_policy_n_minibatch_iters = 4
config.evaluation_interval = 96_000
config.evaluation_episodes = 100
config.loggers = ["csv"]
config.save_folder = "."
model = MlpConfig.get_from_yaml()
model.num_cells = [64, 64]

task = Task("arena-3v3", opponent="brawler", shaping=1.0)
Experiment(task, MappoConfig.get_from_yaml(), model, seed=0, config=config).run()
