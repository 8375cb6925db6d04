"""First guesses about a table. `survey` gathers them, from one file for each kind.

Structure is found from values, and names give only meaning.
"""
