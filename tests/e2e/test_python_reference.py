"""What a newcomer can look up about the Python API, in a compiled install too."""

import pydoc
from pathlib import Path

import pytest

from diktat_engine import Goods, Match, PlayerView, Send, View

PAGE = (Path(__file__).parents[2] / "docs" / "python-reference.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("cls", [View, PlayerView, Goods])
def test_the_page_lists_every_field(cls):
    section = PAGE.partition(f"### {cls.__name__}\n")[2].partition("###")[0]
    assert [name for name in cls._fields if f"| `{name}: " not in section] == []


@pytest.mark.parametrize("cls", [View, Goods, Match, Send])
def test_help_shows_the_sources_docstring(cls):
    summary = cls.__doc__.splitlines()[0]
    assert summary in pydoc.render_doc(cls)
    assert summary in PAGE


def test_every_sdk_member_has_a_description():
    section = PAGE.partition("## diktat_client\n")[2].partition("\n## ")[0]
    assert "| `join(" in section
    assert [row for row in section.splitlines() if row.endswith("|  |")] == []
