"""Rules, costs, propagation, the gate, the engines and the explainer."""
