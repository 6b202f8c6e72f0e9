# Lygerakis 2021: six ways to spend a budget of updates. docs/maze.md has the rules and results.
format: 1

task:
  kind: maze
  board: |
    ##########
    ##S.....S#
    #.#......#
    #..#.....#
    #........#
    #....#...#
    #.....#..#
    #......#S#
    #G......##
    ##########

agent:
  kind: sac
  target_entropy_nats: 0.4
  greedy: never
  # These two hurt learning. They are here because the paper's learner had them.
  observations: raw
  time_out: terminal

protocol:
  before: [maze-instructions]
  baseline_games: 10
  rounds: 7
  training_games: 10
  # The paper does not say how the agent explores at first. This is how the thesis's did. On raw
  # observations an untrained actor nearly always repeats one action, and the team never learns.
  random_training_games: 10
  test_games: 10

# The paper sets 2,000 updates a round aside for the online ones: 10 trials of at most 200 steps.
conditions:
  offline-154k:
    updates: {offline: 154000}
  online-154k:
    updates: {offline: 140000, online_per_step: 1}
  offline-28k:
    updates: {offline: 28000}
  online-28k:
    updates: {offline: 14000, online_per_step: 1}
  offline-28k-descending:
    updates: {offline: 28000, schedule: descending}
  online-28k-descending:
    updates: {offline: 14000, schedule: descending, online_per_step: 1}
