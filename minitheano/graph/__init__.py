"""The graph: variables, the nodes that compute them, and the protocol that every op follows."""
