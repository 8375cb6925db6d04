from pathlib import Path

from ceils_core.table.io.read import Reading, load_table

FILES = Path(__file__).with_name("files")


def load(text, **options):
    return load_table(text.encode(), "file.csv", Reading(**options))
