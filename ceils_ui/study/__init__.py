"""User studies on screen.

The researcher starts at `listing`, edits a draft in `editor`, and follows an open study in
`running`. A participant's link leads to `participant`, which shows each `participant_page` in turn.
"""
