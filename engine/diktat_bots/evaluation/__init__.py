"""Internal heuristic evaluation for the built-in bots. All values are in PP.

`value_table` values a pack's pieces, `opponent_model` estimates hidden agents, and `board` combines
the two for one view. Each other module scores one kind of question.
"""
