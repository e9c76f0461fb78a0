"""In-memory matches, and the background work that advances them.

The modules at this level are shared by the subpackages, and import none of them.
"""
