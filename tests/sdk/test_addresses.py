import pytest

from diktat_client import Client, Link
from diktat_engine import DiktatError


@pytest.mark.parametrize(
    ("text", "link"),
    [
        ("diktat://example.org:7000/m1?invitation=c-_", Link("example.org:7000", "m1", "c-_")),
        ("diktats://example.org:443/m1", Link("example.org:443", "m1", tls=True)),
        ("diktat://[::1]:7000/m1?invitation=a%26b", Link("[::1]:7000", "m1", "a&b")),
    ],
)
def test_link_round_trips_through_text(text, link):
    assert Link.parse(text) == link
    assert str(link) == text


@pytest.mark.parametrize(
    ("text", "link"),
    [
        (" DIKTAT://host/m1/\r\n", Link("host:50051", "m1")),
        ("http://host:8451/#/match/m1?invitation=c&grpc=7000", Link("host:7000", "m1", "c")),
        ("https://host/diktat/#/match/m1?grpc=443", Link("host:443", "m1", tls=True)),
        ("http://[::1]/#/match/m1", Link("[::1]:50051", "m1")),
    ],
)
def test_link_parses_browser_urls_and_default_port(text, link):
    assert Link.parse(text) == link


@pytest.mark.parametrize(
    "text",
    [
        "",
        "m1",
        "diktat://host:1/?invitation=secret",
        "diktat:///m1?invitation=secret",
        "diktat://host:99999/m1?invitation=secret",
        "diktat://[::1/m1",
        "diktat://user@host/m1",
        "diktat://host/m%0A1",
        "ftp://host/m1",
        "http://host/m1",
        "http://host/#/match/m1?invitation=secret&grpc=many",
    ],
)
def test_invalid_link_error_omits_invitation(text):
    with pytest.raises(DiktatError, match="not a link") as caught:
        Link.parse(text)
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize("address", ["", "http://host:1", "host:0", "host:1,", "unix:/a", "a b"])
def test_client_constructor_rejects_invalid_address(address):
    with pytest.raises(DiktatError, match="HOST:PORT"):
        Client(address)
