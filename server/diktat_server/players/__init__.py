"""Registered players, with their ladders, results and ratings.

An `EntryStream` keeps a player in a ladder's `EntrantPool`, from which the `Pairer` creates
matches. After a match ends, the `Settler` stores its result and the `Rater` updates the ratings.
Each step is one transaction that any replica may attempt and only one can commit.
"""
