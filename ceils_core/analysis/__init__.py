"""What can be learned from a table, a graph, a fit or many plans.

- A table: `flags` finds values that need mending, and `guesses` proposes how to set it up.
- A graph: `graph_check` tests it and `discovery` suggests edges, both with `dependence`'s test.
- A fit: `diagnostics` gives its quality, response curves and residuals.
- Plans: `metrics`, `comparison`, `usage` and `fairness`.
"""
