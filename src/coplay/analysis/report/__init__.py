"""`coplay report`: figures, tables and a methods text on one page."""
