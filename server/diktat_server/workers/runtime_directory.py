"""The private directory that holds the sockets and counters shared by a server's processes."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

from filelock import FileLock

from diktat_server.workers.shared_counts import SharedCounts
from diktat_server.workers.shared_table import SharedTable
from diktat_server.workers.worker_sockets import WorkerSockets

_PREFIX: Final = "diktat-workers-"


@contextmanager
def create_runtime_directory(parent: Path) -> Iterator[Path]:
    """Create a locked temporary directory in `parent`, and remove it on exit.

    Stale directories of servers whose processes were all killed are removed first.
    """
    for other in parent.glob(f"{_PREFIX}*"):
        with suppress(OSError):  # The directory is locked, or belongs to another user.
            if (other / "locked").exists() and not other.is_symlink():
                with FileLock(other / "lock", blocking=False):
                    shutil.rmtree(other)
    with (
        TemporaryDirectory(prefix=_PREFIX, dir=parent, ignore_cleanup_errors=True) as path,
        FileLock(Path(path, "lock")),
    ):
        Path(path, "locked").touch()
        yield Path(path)


@dataclass(frozen=True)
class WorkerRuntimeDirectory:
    """The files in the runtime directory. `worker_index` is `None` in the supervisor."""

    path: Path
    worker_count: int
    worker_index: int | None = None

    def create_sockets(self) -> WorkerSockets:
        paths = [self.path / f"{index}.sock" for index in range(self.worker_count)]
        return WorkerSockets(paths, self.worker_index)

    def open_bucket_table(self) -> SharedTable:
        return SharedTable(self.path / "buckets")

    def open_count_table(self, index: int) -> SharedTable:
        return SharedTable(self.path / f"{index}.counts")

    def open_peer_counts(self) -> SharedCounts:
        assert self.worker_index is not None
        tables = [self.open_count_table(index) for index in range(self.worker_count)]
        return SharedCounts(tables.pop(self.worker_index), tables)
