"""The build fails if a module that should be compiled is not."""

from pathlib import Path

import pytest

from hatch_build import LIBRARY_SUFFIX, check_compiled, modules_to_compile, read_sources

pytestmark = pytest.mark.tools

SOURCES = read_sources(Path(__file__).parents[2])


def test_a_new_module_of_the_engine_is_compiled():
    modules = modules_to_compile([*SOURCES, "diktat_engine/new.py", "diktat_engine/packs/new.py"])
    assert {"diktat_engine/new.py", "diktat_engine/model/pack.py"} <= set(modules)
    assert "diktat_engine/packs/new.py" not in modules


def test_a_module_that_has_moved_fails_the_build():
    with pytest.raises(LookupError, match=r"lists diktat_wire/steps\.py"):
        modules_to_compile([name.replace("wire/steps", "wire/moved") for name in SOURCES])


def test_a_module_without_its_library_fails_the_build():
    with pytest.raises(LookupError, match=r"^b\.py was not compiled"):
        check_compiled(["a.py", "b.py"], [f"a{LIBRARY_SUFFIX}"])
