# The progress of the session, for the operator.
Header header
string json
