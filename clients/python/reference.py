"""Generates the Python reference from the source: `python clients/python/reference.py FILE`."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

import griffe

MODULES = (
    *("diktat_engine", "diktat_engine.events", "diktat_engine.text", "diktat_engine.packs"),
    *("diktat_engine.records", "diktat_bots", "diktat_bots.simulation"),
    *("diktat_bots.research.encoding", "diktat_bots.research.pettingzoo"),
    *("diktat_bots.research.openspiel", "diktat_client", "diktat_server"),
)
ASYNC_CLASSES = {"Client": "AsyncClient", "Table": "AsyncTable"}
"""The class that each blocking class wraps, and takes signatures and descriptions from."""
ERRORS_PROTO = Path(__file__).parents[2] / "proto/diktat/v1/errors.proto"
INTRODUCTION = """\
# Python reference

Every public class, field and function. `make python-reference` writes this page from the
docstrings: edit those. [The SDK](python.md) and [the engine](engine.md) say how to use them.
"""


def render_page() -> Iterator[str]:
    loader = griffe.GriffeLoader()
    for package in dict.fromkeys([name.partition(".")[0] for name in MODULES] + ["diktat_wire"]):
        loader.load(package)
    sdk = loader.modules_collection["diktat_client"]
    describe_error_reasons(sdk["ErrorReason"].final_target)
    for blocking, wrapped in ASYNC_CLASSES.items():
        describe_blocking_class(sdk[blocking].final_target, sdk[wrapped].final_target)
    yield INTRODUCTION
    yield " · ".join(f"[`{name}`](#{name.replace('.', '')})" for name in MODULES) + "\n"
    for name in MODULES:
        module = loader.modules_collection[name]
        yield f"## {name}\n\n{get_docstring(module)}\n"
        defined = [key for key, member in module.members.items() if not member.is_imported]
        exported = defined if module.exports is None else map(str, module.exports)
        members = [module[key] for key in sorted(exported) if not key.startswith("_")]
        for member in members:
            if member.is_class:
                yield from render_class(member)
        yield from render_table("Function or value", [m for m in members if not m.is_class])


def describe_error_reasons(enum: griffe.Class) -> None:
    """Give each member of `enum` that has no docstring its comment from `errors.proto`."""
    pattern = r"((?: *//.*\n)+) *ERROR_REASON_(\w+) = "
    for comment, name in re.findall(pattern, ERRORS_PROTO.read_text(encoding="utf-8")):
        enum[name].docstring = enum[name].docstring or griffe.Docstring(comment.replace("//", ""))


def describe_blocking_class(blocking: griffe.Class, wrapped: griffe.Class) -> None:
    """Copy from `wrapped` the signatures of generated methods, and the missing docstrings."""
    for name, member in list(blocking.members.items()):
        if name.startswith("_") and name != "__init__":
            continue
        source = wrapped.all_members[name]
        source = source.final_target if isinstance(source, griffe.Alias) else source
        if isinstance(source, griffe.Function) and not member.is_function:
            returns = str(source.returns).replace("AsyncGenerator", "Generator")
            member = griffe.Function(name, parameters=source.parameters, returns=returns)
            blocking.set_member(name, member)
        member.docstring = member.docstring or source.docstring


def render_class(cls: griffe.Class) -> Iterator[str]:
    bases = [base for base in map(str, cls.bases) if not base.startswith("_")]
    yield f"### {cls.name}\n"
    kind = f"Derives from `{'`, `'.join(bases)}`." if bases else ""
    yield f"{kind} {get_docstring(cls)}".strip() + "\n"
    members = {**cls.inherited_members, **cls.members}
    has_explicit_init = "__init__" in cls.members and "dataclass" not in cls.labels
    public_members = [
        member
        for name, member in members.items()
        if not name.startswith("_") or (name == "__init__" and has_explicit_init)
    ]
    yield from render_table("Member", public_members)


def render_table(heading: str, members: list[griffe.Object | griffe.Alias]) -> Iterator[str]:
    if members:
        yield f"| {heading} | Description |\n|---|---|"
        for member in members:
            cells = (f"`{format_declaration(member)}`", " ".join(get_docstring(member).split()))
            yield "| {} | {} |".format(*[cell.replace("|", "\\|") for cell in cells])
        yield ""


def format_declaration(member: griffe.Object | griffe.Alias) -> str:
    target = member.final_target if isinstance(member, griffe.Alias) else member
    if isinstance(target, griffe.Function):
        signature = target.signature(name=member.name).replace("self, ", "").replace("(self)", "()")
        return f"async {signature}" if "async" in target.labels else signature
    annotation = str(getattr(target, "annotation", None) or "Final")
    return member.name if annotation == "Final" else f"{member.name}: {annotation}"


def get_docstring(member: griffe.Object | griffe.Alias) -> str:
    return member.docstring.value if member.docstring else ""


if __name__ == "__main__":
    Path(sys.argv[1]).write_text("\n".join(render_page()), encoding="utf-8")
