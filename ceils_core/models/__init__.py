"""The structural equations, the decision model and the goal, and how they are fitted."""
