# About five minutes, in which a newcomer sees the agent go from random to good.
format: 1

task:
  kind: reach
  reset_gain_per_s: 2

agent:
  kind: adaptive

protocol:
  before: [reach-instructions]
  practice_games: 2
  baseline_games: 2
  training_games: 3
  test_games: 6
  starts: balanced

updates:
  after_each_game: 6000
