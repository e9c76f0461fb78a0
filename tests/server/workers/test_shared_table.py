"""The memory-mapped hash table that workers share."""

from diktat_server.workers.shared_table import SharedTable


def test_writes_and_clear_are_visible_across_instances(tmp_path):
    writer = SharedTable(tmp_path / "table")
    writer["limit", "someone"] = 1.5
    reader = SharedTable(tmp_path / "table")
    assert (reader.get(("limit", "someone"), 0), reader.get(("limit", "another"), 0)) == (1.5, 0)
    reader.clear()
    assert writer.get(("limit", "someone"), 0) == 0


def test_full_table_evicts_lowest_values(tmp_path, monkeypatch):
    monkeypatch.setattr("diktat_server.workers.shared_table._SLOT_COUNT", 16)
    table = SharedTable(tmp_path / "table")
    table["limit", "in debt"] = 10_000
    for number in range(1, 500):
        table["limit", str(number)] = number
        assert table.get(("limit", str(number)), 0) == number
    assert table.get(("limit", "in debt"), 0) == 10_000
