"""The part of the migration to schema 4 that SQL cannot do: recomputing results from logs.

It runs before a server's jobs start, so no rating is computed from an outdated place. Each batch
is one transaction: it resumes after a crash, and several servers may run it at the same time.
"""

import asyncio
from itertools import chain
from typing import Final

from diktat_server.errors import RpcError
from diktat_server.hosting.matches.repository import MatchRepository
from diktat_server.match.history import UnreadableLogError
from diktat_server.players.outcomes import copy_result
from diktat_server.store.base import Store
from diktat_server.store.database import Statement, build_placeholders
from diktat_server.store.results import ResultTables, build_outcome_update

_BATCH_SIZE: Final = 200
_HANDOVER_PREFIX: Final = b'{"is":"handedover",'

# Once another server has finished the upgrade, it may rate or rename: do not overwrite that.
_IS_OUTDATED: Final = "EXISTS (SELECT 1 FROM outdated_results WHERE match_id = ?)"


async def upgrade_results(store: Store, repository: MatchRepository) -> None:
    """Rewrite the summary and the stored result of each match in `outdated_results`."""
    query = "SELECT match_id FROM outdated_results ORDER BY match_id LIMIT ?"
    while match_ids := [match_id for (match_id,) in await store.query(query, _BATCH_SIZE)]:
        updates = await asyncio.gather(
            *[_build_updates(store, repository, match_id) for match_id in match_ids]
        )
        delete = f"DELETE FROM outdated_results WHERE match_id IN ({build_placeholders(match_ids)})"
        await store.transact([*chain.from_iterable(updates), (delete, match_ids)])


async def _build_updates(
    store: Store, repository: MatchRepository, match_id: str
) -> list[Statement]:
    """Build the UPDATEs for one match. There are none without a handover or a readable log."""
    log = await store.read(match_id) or []
    if not any(entry.startswith(_HANDOVER_PREFIX) for _, entry in log):
        return []
    try:
        snapshot = (await repository.read_history(match_id)).head
    except UnreadableLogError, RpcError:
        return []
    if not snapshot.is_started or (result := snapshot.step.result) is None:
        return []
    update = f"UPDATE matches SET info = ? WHERE id = ? AND {_IS_OUTDATED}"
    updates: list[Statement] = [(update, (snapshot.header.serialised_info, match_id, match_id))]
    row = await ResultTables(store).find(match_id)
    if row is not None and row.outcome is not None:
        copy_result(result, row.outcome)
        update, values = build_outcome_update(match_id, row.outcome)
        updates.append((f"{update} AND {_IS_OUTDATED}", (*values, match_id)))
    return updates
