"""Formats a view as text. Within one game, different views have different texts."""

from diktat_engine import View

_CONSTANT_FIELDS = ("pack", "rules")


def format_view(view: View, team: str = "") -> str:
    lines = [f"team: {team}"] if team else []
    for name, value in view._asdict().items():
        if name in ("players", "stacks"):
            lines += map(repr, value)
        elif name not in _CONSTANT_FIELDS and value not in (None, ()):
            lines.append(f"{name}: {value}")
    return "\n".join(lines)
