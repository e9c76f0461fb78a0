"""How `GroupCommit` batches writes, delays commits and reports failures."""

import asyncio

import pytest

from diktat_server.store.base import Conflict, StoreError
from diktat_server.store.group_commit import MAX_BATCH_SIZE, GroupCommit
from tests.server.store.samples import gather_error_types


class RecordingCommitter:
    """Records each batch. The result of a write is the write itself."""

    def __init__(self):
        self.batches = []

    async def commit_batch(self, batch):
        self.batches.append(batch)
        return batch


@pytest.fixture
def committer():
    return RecordingCommitter()


@pytest.fixture
async def commits(committer):
    commits = GroupCommit(committer.commit_batch, pytest.fail)
    yield commits
    await commits.close()


@pytest.fixture
async def delay_end(monkeypatch):
    """Make each delay between commits last until the returned event is set."""
    event = asyncio.Event()
    monkeypatch.setattr(asyncio, "sleep", lambda _: event.wait())
    yield event
    event.set()


async def test_sequential_writes_are_committed_without_delay(commits, committer, delay_end):
    async with asyncio.timeout(10):
        assert [await commits.submit(write) for write in "abc"] == ["a", "b", "c"]
    assert committer.batches == [["a"], ["b"], ["c"]]


async def test_staggered_writes_share_a_commit_after_a_large_batch(commits, committer, delay_end):
    await asyncio.gather(*map(commits.submit, range(50)))
    first = commits.submit("first")
    await asyncio.wait([first], timeout=0.01)
    second = commits.submit("second")
    delay_end.set()
    await asyncio.gather(first, second)
    assert committer.batches == [list(range(50)), ["first", "second"]]


async def test_a_backlog_is_committed_in_order_in_bounded_batches(commits, committer, delay_end):
    writes = list(range(2 * MAX_BATCH_SIZE + 1))
    async with asyncio.timeout(10):
        assert await asyncio.gather(*map(commits.submit, writes)) == writes
    assert [len(batch) for batch in committer.batches] == [MAX_BATCH_SIZE, MAX_BATCH_SIZE, 1]


async def test_a_rejected_write_does_not_fail_its_batch(commits):
    assert await gather_error_types(*map(commits.submit, ["a", Conflict()])) == [None, Conflict]


async def test_a_failed_commit_fails_only_its_batch_and_quotes_no_data():
    async def commit_batch(batch):
        if "secret" in batch:
            raise ValueError(batch)
        return batch

    failures = []
    commits = GroupCommit(commit_batch, failures.append)
    assert await gather_error_types(*map(commits.submit, ["a", "secret"])) == [StoreError] * 2
    assert [str(failure) for failure in failures] == ["ValueError"]
    assert await commits.submit("b") == "b"
