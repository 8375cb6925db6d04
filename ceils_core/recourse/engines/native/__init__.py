"""The native engine. It needs only the model's scores, so any model will do."""
