"""The five phases of a cycle, which `rules.cycle` sequences.

Each action has a check, which mutates nothing, and an update, which never raises `Refusal`.
"""
