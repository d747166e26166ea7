"""Tools for looking at graphs. They observe the engine, and the engine knows nothing of them."""
