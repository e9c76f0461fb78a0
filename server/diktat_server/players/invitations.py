"""Invitations to unlisted matches and to ladders. The store holds only their hashes.

The server cannot read an invitation back, so it derives one from the token or key of each caller
who may invite. A match or a ladder stores a random `scope`, under which all of them are valid.
"""

from dataclasses import dataclass
from hmac import compare_digest
from typing import Final

from diktat_server.match.identifiers import generate_id, hash_secret
from diktat_server.store.database import Database, Statement, build_insert
from diktat_server.store.players import MARK_ERASURE

MAX_INVITATIONS_PER_SCOPE: Final = 1_000

# Up to schema 3, the stored value was the invitation itself, of this length.
_PLAINTEXT_LENGTH: Final = 16


def generate_scope() -> str:
    return hash_secret(generate_id())


@dataclass
class Invitations:
    _db: Database

    async def issue_invitation(self, scope: str, seed: str, match_id: str | None = None) -> str:
        """Return the invitation for the caller's `seed`, which is the same on every call.

        It is empty if `scope` is empty or has `MAX_INVITATIONS_PER_SCOPE` others.
        """
        if not scope or len(scope) == _PLAINTEXT_LENGTH:
            return scope
        invitation = generate_id("invitation", seed, scope)
        hashes = await self._list_hashes(scope)
        if hash_secret(invitation) not in hashes:
            if len(hashes) >= MAX_INVITATIONS_PER_SCOPE:
                return ""
            await self._db.transact([_build_insert(scope, invitation, match_id)])
        return invitation

    async def is_valid(self, scope: str, invitation: str) -> bool:
        invitation = normalize_invitation(invitation)
        if len(scope) == _PLAINTEXT_LENGTH:
            return compare_digest(invitation.encode(), scope.encode())
        query = "SELECT 1 FROM invitations WHERE scope = ? AND invitation_hash = ?"
        return bool(invitation and await self._db.query(query, scope, hash_secret(invitation)))

    async def hash_ladder_invitations(self) -> None:
        """Replace the plaintext invitations of ladders from schema 3. They remain valid."""
        query = "SELECT id, invitation FROM ladders WHERE length(invitation) = ?"
        statements: list[Statement] = []
        for ladder_id, invitation in await self._db.query(query, _PLAINTEXT_LENGTH):
            scope = hash_secret(f"scope:{invitation}")  # The same on replicas that start together.
            update = ("UPDATE ladders SET invitation = ? WHERE id = ?", (scope, ladder_id))
            statements += [_build_insert(scope, invitation, None), update]
        if statements:
            await self._db.transact([*statements, MARK_ERASURE])

    async def _list_hashes(self, scope: str) -> set[str]:
        query = "SELECT invitation_hash FROM invitations WHERE scope = ?"
        return {invitation_hash for (invitation_hash,) in await self._db.query(query, scope)}


def normalize_invitation(invitation: str) -> str:
    return invitation.strip().lower()


def _build_insert(scope: str, invitation: str, match_id: str | None) -> Statement:
    values = (scope, hash_secret(invitation), match_id)
    return build_insert("invitations", *values, on_conflict="DO NOTHING")
