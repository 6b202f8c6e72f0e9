# A key going down or up in the participant's window.
Header header
string key
bool pressed
