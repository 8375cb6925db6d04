"""The Story page's parts."""
