from ceils_core.table.io.read import Reading, load_table


def load(text, **options):
    return load_table(text.encode(), "file.csv", Reading(**options))
