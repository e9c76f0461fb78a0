"""The parser of the date flags."""

import pytest

from diktat_cli.dates import parse_end_time, parse_start_time


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("2027-01-22", "2027-01-22T00:00:00", "2027-01-22T23:59:59"),
        (" 20270122 ", "2027-01-22T00:00:00", "2027-01-22T23:59:59"),
        ("2027-W03-5", "2027-01-22T00:00:00", "2027-01-22T23:59:59"),
        ("2027-01-22z", "2027-01-22T00:00:00", "2027-01-22T23:59:59"),
        ("2099-03-01+09:00", "2099-02-28T15:00:00", "2099-03-01T14:59:59"),
        ("2099-03-01-05:00", "2099-03-01T05:00:00", "2099-03-02T04:59:59"),
        ("2027-01-22T00:00", "2027-01-22T00:00:00", "2027-01-22T00:00:00"),
        ("2027-01-22 18:00+09:00", "2027-01-22T09:00:00", "2027-01-22T09:00:00"),
        ("2027-01-22t18z", "2027-01-22T18:00:00", "2027-01-22T18:00:00"),
    ],
)
def test_a_date_is_a_whole_day_and_a_time_is_exact(text, start, end):
    assert parse_start_time(text).isoformat() == f"{start}+00:00"
    assert parse_end_time(text).isoformat() == f"{end}+00:00"


@pytest.mark.parametrize(
    "text",
    [
        *["", "tomorrow", "01/02/2027", "2027-03", "2027-W09", "2027-02-30", "2027-03-01-05"],
        *["2027-03-01x18:00", "2027-03-01+25:00", "2027-03-01+09:75", "2027-03-01T18:00 CET"],
        *["2027-03-01T", "9999-12-31T23:00-09:00"],
    ],
)
@pytest.mark.parametrize("parse", [parse_start_time, parse_end_time])
def test_an_ambiguous_or_unknown_spelling_is_refused(parse, text):
    with pytest.raises(ValueError, match="expected a date such as 2027-03-01"):
        parse(text)
