"""Generates ids, hashes of secrets, and shuffled decks."""

import secrets
from base64 import b32encode
from hashlib import sha256

from diktat_engine import shuffled_deck
from diktat_engine.packs import Pack


def generate_id(*sources: str) -> str:
    """Return an id or invitation code: a hash of `sources`, or random if there are none."""
    digest = sha256("\0".join(sources).encode()).digest() if sources else secrets.token_bytes(10)
    return b32encode(digest[:10]).decode().lower()


def hash_secret(secret: str) -> str:
    """Return the hash of a token or key. These are long and random, so a fast hash is enough."""
    return sha256(secret.encode(errors="replace")).hexdigest()[:32]


def derive_seed(secret: str) -> str:
    """Return a value to derive credentials from. It cannot be computed from `hash_secret`'s."""
    return sha256(f"seed:{secret}".encode(errors="replace")).hexdigest()


def derive_account_id(caller: str) -> str:
    """Return the account that `caller` is charged to: a hash too short to reveal its address."""
    return hash_secret(caller)[:6]


def generate_random_deck(pack: Pack) -> tuple[int, ...]:
    return tuple(shuffled_deck(pack, secrets.SystemRandom()))
