"""One module a file format, each with a `SIGNATURE` that its text starts with and `parse`."""
