"""The command line. Commands import their work inside the function, to start quickly."""
