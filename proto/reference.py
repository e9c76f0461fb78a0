"""Generates the contract reference from its comments: `python proto/reference.py FILE`.

protoc-gen-doc would drop the comments of oneofs, which state guarantees here, and would sort the
messages by name instead of keeping their source order.
"""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    EnumDescriptorProto,
    FieldDescriptorProto,
    FileDescriptorProto,
    FileDescriptorSet,
    ServiceDescriptorProto,
)

PACKAGE = ".diktat.v1."
FIRST_FILES = (
    "lobby",
    "play",
    "players",
    "ladder",
    "updates",
    "choices",
    "actions",
    "view",
    "events",
)
INTRODUCTION = """\
# Contract reference

Every service, message and enum of `diktat.v1`. `make proto` writes this page from the comments in
[proto/diktat/v1](../proto/diktat/v1): edit those. [Writing a client](clients.md) says how the calls
fit together.
"""

Location = tuple[int, ...]


class FilePage:
    """The section of the reference for one .proto file."""

    def __init__(self, file: FileDescriptorProto) -> None:
        self.file = file
        self.name = Path(file.name).name
        self.locations = {
            tuple(location.path): location for location in file.source_code_info.location
        }

    def render_lines(self) -> Iterator[str]:
        yield f"## {self.name}\n"
        for comment in self.locations[
            FileDescriptorProto.SYNTAX_FIELD_NUMBER,
        ].leading_detached_comments:
            yield f"{format_comment(comment)}\n"
        sections: dict[Location, Iterator[str]] = {}
        for index, service in enumerate(self.file.service):
            path = (FileDescriptorProto.SERVICE_FIELD_NUMBER, index)
            sections[path] = self.render_service(service, path)
        for index, message in enumerate(self.file.message_type):
            path = (FileDescriptorProto.MESSAGE_TYPE_FIELD_NUMBER, index)
            sections[path] = self.render_message(message, path)
        for index, enum in enumerate(self.file.enum_type):
            path = (FileDescriptorProto.ENUM_TYPE_FIELD_NUMBER, index)
            sections[path] = self.render_enum(enum, path)
        for location in sorted(sections, key=lambda location: self.locations[location].span[0]):
            yield from sections[location]

    def render_service(self, service: ServiceDescriptorProto, path: Location) -> Iterator[str]:
        rows = [
            (
                f"`{method.name}`",
                "stream of " * method.client_streaming + format_link(method.input_type),
                "stream of " * method.server_streaming + format_link(method.output_type),
                self.get_comment(*path, ServiceDescriptorProto.METHOD_FIELD_NUMBER, index),
            )
            for index, method in enumerate(service.method)
        ]
        yield from self.render_heading(service.name, path)
        yield from render_table(("Call", "Request", "Response", "What it does"), rows)

    def render_message(self, message: DescriptorProto, path: Location) -> Iterator[str]:
        rows: list[tuple[str, ...]] = []
        oneofs = set()
        for index, field in enumerate(message.field):
            in_oneof = field.HasField("oneof_index") and not field.proto3_optional
            if in_oneof and field.oneof_index not in oneofs:
                oneofs.add(field.oneof_index)
                description = self.get_comment(
                    *path, DescriptorProto.ONEOF_DECL_FIELD_NUMBER, field.oneof_index
                )
                rows.append(
                    (f"`{message.oneof_decl[field.oneof_index].name}`", "one of:", description)
                )
            description = self.get_comment(*path, DescriptorProto.FIELD_FIELD_NUMBER, index)
            rows.append(
                ("↳ " * in_oneof + f"`{field.name}`", format_type(field, message), description)
            )
        yield from self.render_heading(message.name, path)
        yield from render_table(("Field", "Type", "Meaning"), rows)

    def render_enum(self, enum: EnumDescriptorProto, path: Location) -> Iterator[str]:
        rows = [
            (
                f"`{value.name}`",
                str(value.number),
                self.get_comment(*path, EnumDescriptorProto.VALUE_FIELD_NUMBER, index),
            )
            for index, value in enumerate(enum.value)
        ]
        yield from self.render_heading(enum.name, path)
        yield from render_table(("Value", "Number", "Meaning"), rows)

    def render_heading(self, name: str, path: Location) -> Iterator[str]:
        yield f"### {name}\n\n{self.get_comment(*path)}\n"

    def get_comment(self, *path: int) -> str:
        return format_comment(self.locations[path].leading_comments)


def format_comment(comment: str) -> str:
    return "\n".join(line.strip() for line in comment.strip().splitlines())


def format_link(type_name: str) -> str:
    if not type_name.startswith(PACKAGE):
        return type_name.removeprefix(".")
    name = type_name.removeprefix(PACKAGE)
    return f"[{name}](#{name.lower()})"


def format_type(field: FieldDescriptorProto, message: DescriptorProto) -> str:
    for entry in message.nested_type:
        if entry.options.map_entry and field.type_name.endswith(f".{entry.name}"):
            return "map of " + " to ".join(format_type(part, entry) for part in entry.field)
    scalar = FieldDescriptorProto.Type.Name(field.type).removeprefix("TYPE_").lower()
    repeated = field.label == FieldDescriptorProto.LABEL_REPEATED
    label = "repeated " * repeated + "optional " * field.proto3_optional
    return label + (format_link(field.type_name) or scalar)


def render_table(header: tuple[str, ...], rows: Sequence[tuple[str, ...]]) -> Iterator[str]:
    if not rows:
        return
    for row in (header, ("---",) * len(header), *rows):
        cells = (" ".join(cell.split()).replace("|", "\\|") for cell in row)
        yield f"| {' | '.join(cells)} |"
    yield ""


def render_reference(files: FileDescriptorSet) -> str:
    pages = {Path(file.name).stem: FilePage(file) for file in files.file}
    ordered = [pages.pop(name) for name in FIRST_FILES] + [pages[name] for name in sorted(pages)]
    contents = ", ".join(f"[{page.name}](#{page.name.replace('.', '')})" for page in ordered)
    lines = [line for page in ordered for line in page.render_lines()]
    return "\n".join([INTRODUCTION, f"Files: {contents}.\n", *lines])


def main(output: str) -> None:
    buf = Path(sys.executable).with_name("buf")
    built = subprocess.check_output(
        [buf, "build", "--exclude-imports", "--as-file-descriptor-set", "--output", "-"],
        cwd=Path(__file__).parent.parent,
    )
    Path(output).write_text(render_reference(FileDescriptorSet.FromString(built)), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
