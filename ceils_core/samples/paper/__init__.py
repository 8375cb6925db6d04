"""Repeating the experiments of the CEILS paper."""
