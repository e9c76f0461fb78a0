"""Adapters for research libraries, each of which requires the extra of the same name.

The public modules are `pettingzoo`, `openspiel` and `encoding`.
"""
