"""A row's way to a plan: explainer, posing, problem, solving (an engine, then the gate), result."""
