"""Reports: one printable HTML file, with no script and nothing from the network."""
