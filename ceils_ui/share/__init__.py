"""The Share page's parts, and the page that a personal link opens."""
