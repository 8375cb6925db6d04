"""What a reader says of a file. The Data page shows every note."""


class Doubt(str):
    """A note that the table may be wrong, which `read_table` also gives as a warning."""
