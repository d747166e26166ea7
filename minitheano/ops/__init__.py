"""Every op beyond those of the small library, in folders by family."""
