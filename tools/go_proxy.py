"""Writes the Go client into a directory for use as a GOPROXY: `go_proxy.py DIRECTORY`."""

import hashlib
import json
import sys
import tomllib
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "clients" / "go"
MODULE = "diktat.example/diktat"
OTHER_FILES = ("go.mod", "go.sum", "LICENSE", "README.md")


def compute_version(files: dict[str, bytes]) -> str:
    """Return the project version with a digest of `files` appended.

    Go caches a version permanently, and rejects different contents under the same version.
    """
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    digest = hashlib.sha256(repr(sorted(files.items())).encode()).hexdigest()
    return f"v{project['version']}-h{digest[:12]}"


def write_proxy(proxy_directory: Path) -> str:
    """Write the module into `proxy_directory`, and return `module@version`.

    Earlier versions are kept for the modules that require them, but `list` names only this one.
    """
    paths = sorted([*SOURCE.rglob("*.go"), *(SOURCE / name for name in OTHER_FILES)])
    files = {path.relative_to(SOURCE).as_posix(): path.read_bytes() for path in paths}
    version = compute_version(files)
    directory = proxy_directory / MODULE / "@v"
    directory.mkdir(parents=True, exist_ok=True)
    with ZipFile(directory / f"{version}.zip", "w") as archive:
        for name, data in files.items():
            archive.writestr(ZipInfo(f"{MODULE}@{version}/{name}"), data, ZIP_DEFLATED)
    (directory / f"{version}.mod").write_bytes(files["go.mod"])
    (directory / f"{version}.info").write_text(json.dumps({"Version": version}), encoding="utf-8")
    (directory / "list").write_text(f"{version}\n", encoding="utf-8")
    return f"{MODULE}@{version}"


if __name__ == "__main__":
    print(write_proxy(Path(sys.argv[1])))
