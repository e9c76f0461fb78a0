"""Imports a user's Python bot, and instantiates it for a game."""

import inspect
import sys
from contextlib import suppress
from functools import reduce
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any


def load_attribute(source: str, attribute: str) -> Any:
    """Import `source`, a module name or the path of a `.py` file, and return its `attribute`."""
    with suppress(FileNotFoundError):  # The working directory may have been deleted.
        sys.path.insert(0, str(Path.cwd()))
    module = _import_file(Path(source)) if source.endswith(".py") else import_module(source)
    return reduce(getattr, attribute.split("."), module)


def create_bot(target: Any, seed: int) -> Any:
    """Instantiate `target` if it is a class, with `seed` if it takes one. Otherwise return it."""
    if not isinstance(target, type):
        return target
    return target(seed=seed) if "seed" in inspect.signature(target).parameters else target()


def _import_file(path: Path) -> object:
    """Import the file at `path`, with its directory on `sys.path` as for a script."""
    sys.path.insert(0, str(path.resolve(strict=True).parent))
    spec = spec_from_file_location(path.stem, path)
    assert spec is not None
    assert spec.loader is not None
    module = module_from_spec(spec)
    sys.modules.setdefault(path.stem, module)
    spec.loader.exec_module(module)
    return module
