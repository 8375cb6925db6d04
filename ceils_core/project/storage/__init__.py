"""Projects on disk: a manifest in JSON and the parts that it names. Nothing is pickled."""
