"""The Graph page: its canvas and panels. The Explain page shows the same canvas, read-only."""
