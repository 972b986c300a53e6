# EPyMARL's settings for hexgym's games. Change them after `with` on its command line.
env: hexgym
env_args:
  map_name: arena-3v3
  opponent: brawler
  seat: 0
  shaping: 1.0
  ticks: null
  episode_limit: null
test_greedy: true
test_nepisode: 100
test_interval: 10000
log_interval: 10000
runner_log_interval: 10000
learner_log_interval: 10000
t_max: 500000
