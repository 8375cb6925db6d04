"""Models that arrive as files: ONNX and skops. `opening` has the entry points."""
