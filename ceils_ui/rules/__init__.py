"""The Rules page's parts. Explain shows them too."""
