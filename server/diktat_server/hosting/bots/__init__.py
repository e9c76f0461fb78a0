"""House bots, hints and reviews, and the worker processes that run them."""
