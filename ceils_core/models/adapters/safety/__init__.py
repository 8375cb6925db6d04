"""Checks that keep an uploaded model from running code, reading files, hanging or crashing."""
