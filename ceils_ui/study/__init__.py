"""User studies: the participant's pages, and the researcher's."""
