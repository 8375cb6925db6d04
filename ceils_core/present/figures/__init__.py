"""Plotly figures. They draw what the core has computed."""
