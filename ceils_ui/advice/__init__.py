"""What Explain adds to one cheapest plan: other ways, a way out of no, and whether it holds."""
