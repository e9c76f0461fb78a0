"""The operator docs list exactly the flags and metrics that exist."""

import re
from pathlib import Path

from diktat_cli.commands import serve
from tests.support.servers import http_get

DOCS = Path(__file__).parents[2] / "docs"


def read_first_column(page, pattern):
    cells = re.findall(r"^\| (.*?) \|", (DOCS / page).read_text(), re.MULTILINE)
    return {name for cell in cells for name in re.findall(pattern, cell)}


def test_operations_doc_lists_every_flag():
    flags = {flag.opts[0] for flag in serve.command.params}
    assert read_first_column("operations.md", r"`(--[a-z-]+)") == flags


def test_monitoring_doc_lists_every_metric(server):
    _, text = http_get(server.metrics_address, "/metrics")
    served = set(re.findall(r"^# TYPE ((?:diktat|grpc)_\w+)", text, re.MULTILINE))
    assert read_first_column("monitoring.md", r"`((?:diktat|grpc)_\w+)`") == served
