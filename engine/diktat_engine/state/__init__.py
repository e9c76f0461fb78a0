"""The mutable game state and its primitive updates, which `views` reads and `rules` drives."""
