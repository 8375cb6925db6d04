"""Figures. They draw what the rest of the core has computed."""
