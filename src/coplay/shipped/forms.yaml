# Forms that any study can name in its protocol.
{}
