"""Whether a plan holds when the equations are a little wrong."""
