import re
import subprocess
import sys

import pytest

from tests.clients.projects import ROOT

pytestmark = pytest.mark.tools


def test_reference_has_every_proto_comment_and_no_broken_link(tmp_path):
    subprocess.check_call([sys.executable, ROOT / "proto/reference.py", tmp_path / "page.md"])
    page = (tmp_path / "page.md").read_text()
    contract = "".join(file.read_text() for file in ROOT.glob("proto/diktat/v1/*.proto"))
    comments = re.findall(r"^ *// *(.+)", contract, re.MULTILINE)
    assert len(comments) > 500
    assert [comment for comment in comments if comment not in page] == []
    headings = re.findall(r"^#+ (\S+)$", page, re.MULTILINE)
    anchors = {heading.lower().replace(".", "") for heading in headings}
    assert set(re.findall(r"\]\(#(\w+)\)", page)) <= anchors
