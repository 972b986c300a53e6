"""Play one battle through PettingZoo, with random legal actions against a scripted mind."""

import hexgym

env = hexgym.AECEnv("skirmish-3v3", opponent="brawler", render_mode="ansi")
env.reset(seed=1)
for agent in env.agent_iter():
    observation, reward, terminated, truncated, info = env.last()
    if terminated or truncated:
        print(f"{agent} ends with {reward:+}")
        env.step(None)
    else:
        env.step(env.action_space(agent).sample(info["action_mask"]))
print(env.render())
