"""Random streams, whose state is a shared variable."""
