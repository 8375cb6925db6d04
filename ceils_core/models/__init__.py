"""Mechanisms, decision models and their training."""
