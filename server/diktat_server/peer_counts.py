"""The other workers' stream and match counts, for limits that apply to the whole server."""


class PeerCounts:
    """The counts of a single-process server, which has no peers. Workers use a subclass."""

    def publish(self, counter_name: str, count: int, owner: str = "") -> None:
        """Make this process's `count` for `counter_name` and `owner` visible to its peers."""

    def get_peer_total(self, counter_name: str, owner: str = "") -> int:
        """Return the sum of the peers' counts for `counter_name` and `owner`."""
        return 0
