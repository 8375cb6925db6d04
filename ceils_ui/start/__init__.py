"""The Start page's parts."""
