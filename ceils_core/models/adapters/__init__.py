"""Models that were trained elsewhere, with one file for each library.

Each adapter returns an `ImportedModel`. `read.py` picks one for a file, and `objects/` has those
for Python objects. `wiring.py` joins such a model to a table, and `own_model.py` hands it to the
search. `safety/` checks in files what the libraries don't.
"""
