"""Models that were trained elsewhere, with one file for each library.

`read.py` tells a file's format and passes it to that library's adapter, which returns a
`ModelFile`. `inputs.py` fits a table's columns to its inputs, and `safety/` checks what the
libraries don't. `own_model.py` wraps a Python object or function instead of a file.
"""
