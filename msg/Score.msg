# The result of a game, on /score_topic.
string outcome
float64 score
uint32 game
uint32 games
