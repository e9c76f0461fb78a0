"""Each README makes a project of the user's own that depends on what `make dist` builds."""

import re

import pytest

from tests.clients.projects import ROOT, read_readme_blocks

pytestmark = pytest.mark.tools

BOT_OUTPUT = re.compile(r"^(winners:|match )", re.MULTILINE)


def test_readme_builds_three_bots_that_finish_matches(projects, language):
    project = projects[language]
    assert not project.directory.is_relative_to(ROOT)
    first, ladder, example = [output for output in project.outputs if BOT_OUTPUT.search(output)]
    assert re.search(r"^winners: \[?\w.*\n\Z", first, re.MULTILINE)
    assert re.fullmatch(r"(match \w+: place [12]\n){2}", ladder)
    assert re.search(r"playing [\w-]+ in match \S+\nwinners: \w", example)


def test_go_client_resolves_as_transitive_dependency(projects, tmp_path):
    """The dependent module has an empty module cache and only the README's `export` line."""
    project = projects["go"]
    (project.directory / "library").mkdir()
    (project.directory / "library" / "library.go").write_text(
        'package library\nimport "diktat.example/diktat"\nvar Token = diktat.NewToken()\n'
    )
    (tmp_path / "main.go").write_text(
        'package main\nimport "bot/library"\nfunc main() { println(library.Token) }\n'
    )
    [export] = re.findall("^export .*", "".join(text for _, text in read_readme_blocks("go")), re.M)
    packages = project.run(f"""
        {export}
        cd "{tmp_path}"
        go mod init dependent
        go mod edit -require bot@v0.0.0 -replace "bot={project.directory}"
        go mod tidy
        go vet
        GOMODCACHE="$PWD/cache" GOFLAGS=-modcacherw go mod download diktat.example/diktat
        ls cache/diktat.example/*
    """)
    assert "ladder.go" in packages.split()
