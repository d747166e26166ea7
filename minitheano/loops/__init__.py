"""Control flow: `scan` and `ifelse`. They need all of the engine, which needs nothing of them."""
