"""Generators from the literature, and the `Task` that they and a user's own function work on."""
