"""The flat forms of models that their own library scores, with a file for each library.

A wrong form would give a false proof. Parts are therefore known by their exact type, since a
subclass may predict otherwise, and `check.py` holds each form to the model's own scores.
"""
