"""Personal links, and what the person marks as easy, hard or impossible."""
