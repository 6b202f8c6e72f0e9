"""Tables, statistics, figures and the report, made from stored sessions alone."""
