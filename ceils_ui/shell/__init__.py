"""What every page uses: state, widgets, saving and access."""
