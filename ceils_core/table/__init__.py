"""Reading files, column kinds and encoding."""
