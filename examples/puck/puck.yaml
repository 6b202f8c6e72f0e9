# Does a steady wind on the agent's axis slow its learning?
task:
  kind: puck:Puck

protocol:
  practice_games: 2
  baseline_games: 8
  rounds: 3
  training_games: 8
  test_games: 8
  starts: balanced

updates:
  offline: 6000

conditions:
  calm:
  windy:
    task: {wind_m_s2: 0.2}
