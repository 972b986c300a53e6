"""Trains RLlib's PPO with action masks, with one network for the whole faction."""

import sys

from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.examples.rl_modules.classes.action_masking_rlm import ActionMaskingTorchRLModule

from hexgym.rllib import MultiAgentEnv

# With `strict`, an action that the mask rules out raises an exception. RLlib's own check of an
# environment ignores masks, so it must then be off.
game = {"game": "arena-3v3", "opponent": "brawler", "shaping": 1.0, "strict": True}
algorithm = (
    PPOConfig()
    .environment(MultiAgentEnv, env_config=game, disable_env_checking=True)
    .env_runners(num_env_runners=0)
    .multi_agent(policies={"faction"}, policy_mapping_fn=lambda *_, **__: "faction")
    .rl_module(rl_module_spec=RLModuleSpec(module_class=ActionMaskingTorchRLModule))
    .training(lr=0.0003, num_epochs=4, minibatch_size=512, train_batch_size_per_learner=2000)
    .build_algo()
)
for _ in range(int(sys.argv[1]) if len(sys.argv) > 1 else 50):
    print(algorithm.train()["env_runners"]["episode_return_mean"])
