"""Where values enter a graph: inputs, constants and shared variables."""
