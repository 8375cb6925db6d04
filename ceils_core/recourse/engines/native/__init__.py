"""The native engine. It asks the model for scores only, so any model will do."""
