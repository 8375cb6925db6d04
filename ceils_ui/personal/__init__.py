"""The page for the person whom a decision is about."""
