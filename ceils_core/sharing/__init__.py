"""Personal `links`, and the `difficulty` marks that a person puts on features."""
