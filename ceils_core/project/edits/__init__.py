"""Edits to a project's columns, graph and model, and undo. Each edit returns a new project."""
