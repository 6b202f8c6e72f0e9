# How good a partner is the agent after ten trials of the maze? `reference` is the ceiling.
format: 1
extends: rapid

task:
  kind: maze

protocol:
  training_games: 10
