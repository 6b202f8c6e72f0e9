# Tsitos 2022, as it was run. docs/thesis.md lists where the printed text differs.
format: 1

task:
  kind: reach
  human_acceleration_m_s2: 0.1
  agent_acceleration_m_s2: 0.2

agent:
  kind: sac
  target_entropy_nats: 0.4
  greedy: never
  # These two hurt learning. They are here because they produced the thesis's results.
  observations: raw
  time_out: terminal

protocol:
  practice_games: 7
  baseline_games: 10
  rounds: 7
  training_games: 10
  random_training_games: 10
  test_games: 10
  break_s: 180

updates:
  offline: 98000

conditions:
  no-transfer:
  ppr:
    transfer:
      - kind: policy-reuse
        expert: shipped
        psi: 0.7
        psi_decay: 0.01
