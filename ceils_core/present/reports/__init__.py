"""Reports: one printable HTML file, which loads nothing from the network."""
