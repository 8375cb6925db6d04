"""Everything that a user has chosen, as one value: `edits` changes it and `storage` keeps it."""
