"""The parser of every date flag: ISO 8601, in UTC unless the text has an offset."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import Final

# `datetime.fromisoformat` takes any character as the separator before the time of day, so it would
# read the offset in 2027-03-01+09:00 as nine o'clock.
_DATE_TIME: Final = re.compile(
    r"(?P<date>\d{4}-\d\d-\d\d|\d{8}|\d{4}-W\d\d-\d|\d{4}W\d{3})"
    r"(?:[T ](?P<time>\d.*)|(?P<offset>Z|[+-]\d\d:[0-5]\d)?)"
)


def parse_start_time(text: str) -> datetime:
    """Parse `text` as a UTC time. A date with no time of day gives the first second of that day."""
    return _parse_time(text, "00:00:00")


def parse_end_time(text: str) -> datetime:
    """Parse `text` as a UTC time. A date with no time of day gives the last second of that day."""
    return _parse_time(text, "23:59:59")


def _parse_time(text: str, default_time: str) -> datetime:
    if parts := _DATE_TIME.fullmatch(text.strip().upper()):
        time_and_offset = parts["time"] or default_time + (parts["offset"] or "")
        with suppress(ValueError, OverflowError):
            parsed = datetime.fromisoformat(f"{parts['date']}T{time_and_offset}")
            return parsed.astimezone(UTC) if parsed.tzinfo else parsed.replace(tzinfo=UTC)
    raise ValueError(
        "expected a date such as 2027-03-01, 2027-03-01+09:00 or 2027-03-01T18:00, "
        f"not {text[:64]!r}"
    )
