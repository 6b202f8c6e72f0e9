# How good a partner is the agent after two games of reach? `reference` is the ceiling.
format: 1

task:
  kind: reach

protocol:
  training_games: 2
  test_games: 20
  starts: balanced

conditions:
  adaptive:
    agent:
      kind: adaptive
    updates:
      after_each_game: 6000
  reference:
    agent:
      kind: reference
