# The transfer methods on equal terms: the thesis's 150 games and breaks, and one learner for the
# first four. docs/comparison.md has the results.
format: 1
extends: thesis

# Without the two settings that hurt the thesis's learner.
agent:
  observations: scaled
  time_out: truncation

conditions:
  no-transfer:
  ppr:
    transfer:
      - kind: policy-reuse
        expert: shipped
        psi: 0.7
        psi_decay: 0.01
  demonstrations:
    transfer:
      - kind: demonstrations
        sources: [shipped]
        shares: [0.8, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1]
  shaping:
    transfer:
      - kind: shaping
  adaptive:
    agent:
      kind: adaptive
    protocol:
      random_training_games: 0
    updates:
      offline: 0
      after_each_game: 1400  # The same 98,000 in all.
