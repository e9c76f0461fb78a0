"""Match records: a match as plain text, one action a line."""

from diktat_engine.records.errors import RecordError
from diktat_engine.records.notation import parse_action
from diktat_engine.records.replay import Record, Replay, load_record, read_record
from diktat_engine.records.results import format_result
from diktat_engine.records.writing import pack_file_name, save_record, write_record

__all__ = [
    "Record",
    "RecordError",
    "Replay",
    "format_result",
    "load_record",
    "pack_file_name",
    "parse_action",
    "read_record",
    "save_record",
    "write_record",
]
