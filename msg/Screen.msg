# What the participant's window shows.
Header header
string json
