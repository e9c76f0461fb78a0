"""Compiles the engine, the bots and the serialising of updates with mypyc, as a wheel is built.

That takes minutes and a C compiler, so it is done only with `DIKTAT_COMPILE=1`. The libraries are
kept under `build/mypyc`, by the hash of what they were made from, so the same source compiles once.
"""

import ast
import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Collection
from importlib.metadata import version as installed_version
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

COMPILER = ["msgspec>=0.23", "mypy>=2.5,<2.6", "setuptools>=77"]
PACKAGES = ("engine/diktat_engine", "engine/diktat_bots", "proto/python/diktat_wire")
LEFT_OUT = "diktat_bots/research/"  # It needs libraries that are optional.

# What a play-out or an update runs. The server's own modules are not here: compiling them saved
# 5% of its CPU, and mypyc mixes up the exceptions of coroutines that await in a handler.
COMPILED = (
    "diktat_engine/",
    "diktat_bots/",
    "diktat_wire/framing.py",
    "diktat_wire/steps.py",
    "diktat_wire/writers.py",
)
# Parts of those folders for which compiling would only make an install slower.
INTERPRETED = (
    "diktat_engine/rules/effects/valuators.py",
    "diktat_engine/rules/effects/sentences.py",
    "diktat_engine/rules/effects/phrases.py",
    "diktat_engine/events.py",
    "diktat_engine/model/enums.py",
    "diktat_engine/packs/",
    "diktat_engine/records/",
    "diktat_engine/model/table_events.py",
    "diktat_engine/model/talk.py",
    "diktat_engine/text/",
    "diktat_engine/model/text_input.py",
    "diktat_bots/registry.py",
    "diktat_bots/chat_templates.py",
    "diktat_bots/hint_reasons.py",
)
# The build has few of the libraries that the server uses. `make lint` checks types against them.
MYPY_SETTINGS = "[mypy]\nignore_missing_imports = True\nfollow_imports = silent\n"
LIBRARY_SUFFIX = sysconfig.get_config_var("EXT_SUFFIX")

SETUP_SCRIPT = """
from mypyc.build import mypycify
from setuptools import setup

modules = mypycify({arguments!r}, opt_level="2", debug_level="0", group_name="diktat_engine._all")
setup(name="compiled", packages=[], ext_modules=modules)
"""


class CompileHook(BuildHookInterface[Any]):
    def dependencies(self) -> list[str]:
        return COMPILER if is_wanted() else []

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable" or not is_wanted():
            return
        sources = read_sources(Path(self.root))
        modules = modules_to_compile(sources)
        folder = self._libraries(sources, modules)
        for library in folder.rglob(f"*{LIBRARY_SUFFIX}"):
            build_data["force_include"][str(library)] = library.relative_to(folder).as_posix()
        check_compiled(modules, build_data["force_include"].values())
        build_data["pure_python"] = False
        build_data["infer_tag"] = True

    def _libraries(self, sources: dict[str, bytes], modules: list[str]) -> Path:
        cache = Path(self.root, "build", "mypyc")
        folder = cache / _fingerprint(sources)
        if not folder.is_dir():
            cache.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=cache) as scratch:
                built = _compile(sources, modules, Path(scratch))
                if not folder.is_dir():  # Another build may have got there first.
                    built.rename(folder)
        return folder


def is_wanted() -> bool:
    wish = os.environ.get("DIKTAT_COMPILE", "")
    if wish not in ("", "0", "1"):
        raise ValueError(f"DIKTAT_COMPILE is 0, 1 or unset, not {wish!r}.")
    return wish == "1"


def read_sources(root: Path) -> dict[str, bytes]:
    paths = {
        path.relative_to((root / package).parent).as_posix(): path
        for package in PACKAGES
        for path in sorted((root / package).rglob("*.py"))
    }
    return {name: paths[name].read_bytes() for name in paths if not name.startswith(LEFT_OUT)}


def modules_to_compile(sources: Collection[str]) -> list[str]:
    """Raises `LookupError` if a path above names nothing, as it would once a file had moved."""
    for path in (*COMPILED, *INTERPRETED):
        if not any(name.startswith(path) for name in sources):
            raise LookupError(f"hatch_build.py lists {path}, which does not exist.")
    wanted = [name for name in sources if name.startswith(COMPILED) and "__init__" not in name]
    return [name for name in wanted if not name.startswith(INTERPRETED)]


def check_compiled(modules: list[str], libraries: Collection[str]) -> None:
    for module in modules:
        if module.removesuffix(".py") + LIBRARY_SUFFIX not in libraries:
            raise LookupError(f"{module} was not compiled. Delete build/mypyc, and build again.")


def with_docstrings(source: bytes) -> bytes:
    """mypyc drops a class's docstring, which `help` shows. These last lines put it back."""
    classes = [node for node in ast.parse(source).body if isinstance(node, ast.ClassDef)]
    lines = [f"setattr({c.name}, '__doc__', {ast.get_docstring(c) or ''!r})\n" for c in classes]
    return source + "".join(lines).encode()


def _fingerprint(sources: dict[str, bytes]) -> str:
    tools = sys.version, LIBRARY_SUFFIX, installed_version("mypy"), Path(__file__).read_bytes()
    flags = [os.environ.get(name) for name in ("CC", "CFLAGS", "LDFLAGS")]
    return hashlib.sha256(repr((tools, flags, sources)).encode()).hexdigest()[:16]


def _compile(sources: dict[str, bytes], modules: list[str], scratch: Path) -> Path:
    """Returns the folder that holds the libraries, laid out as in the wheel."""
    compiler = (os.environ.get("CC") or sysconfig.get_config_var("CC") or "").split()
    if compiler and shutil.which(compiler[0]) is None:
        raise RuntimeError(f"There is no C compiler {compiler[0]!r}. Unset DIKTAT_COMPILE.")
    for name, content in sources.items():
        (scratch / name).parent.mkdir(parents=True, exist_ok=True)
        (scratch / name).write_bytes(with_docstrings(content) if name in modules else content)
    (scratch / "mypy.ini").write_text(MYPY_SETTINGS)
    (scratch / "setup.py").write_text(SETUP_SCRIPT.format(arguments=modules))
    command = [sys.executable, "setup.py", "--quiet", "build_ext", "--build-lib", "libraries"]
    result = subprocess.run(command, cwd=scratch, capture_output=True, text=True, errors="replace")
    if result.returncode != 0:
        raise RuntimeError(f"mypyc failed:\n{(result.stdout + result.stderr)[-4000:]}")
    return scratch / "libraries"
