"""Trains the bots' two networks by self-play: `make train-bots`."""
