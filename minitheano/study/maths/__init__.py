"""From a graph to readable mathematics: `translate` makes terms, and `writer` writes them."""
