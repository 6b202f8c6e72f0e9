"""Other libraries doing the same work as coplay, to be timed beside it."""
