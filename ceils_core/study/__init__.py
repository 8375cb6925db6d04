"""User studies: their design, who sees what, the store of responses, and the results."""
