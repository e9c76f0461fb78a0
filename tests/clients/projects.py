"""A standalone project for each client SDK, built by following its README."""

import json
import os
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

ROOT = Path(__file__).parents[2]
PROBES = Path(__file__).with_name("probes")
BUILD_TIMEOUT_SECONDS = 900


@dataclass(frozen=True)
class Commands:
    """The README's example and ladder bots, and a probe: `probe MODE ADDRESS MATCH ARGUMENT`.

    A probe's modes are `join`, `impatient` and `hasty` (with a faction), `cheat`, `fail`, `nothing`
    and `haggle` (with a token), `watch` and `cancel` (with a cursor), and `queue`, which takes a
    time limit for a match and is told by its argument to `wait`, or to `stop` or `close` on a line
    of input. `ladder` takes a ladder, a player's key and `$AT_ONCE`, and its second bot fails.
    TypeScript's also has `chat` (with a token). The last line is `done`, `cancelled`, or the typed
    error's status number, reason, retryability and facts.
    """

    bot: str
    ladder: str
    build_probe: str
    probe: str


JAVA = "java -XX:TieredStopAtLevel=1"
LANGUAGES = {
    "typescript": Commands(
        "node bot.ts",
        "node ladder.ts",
        'cp "$PROBES/probe.ts" . && npx tsc --noEmit --skipLibCheck --module nodenext'
        " --types node *.ts",
        "node probe.ts",
    ),
    "go": Commands(
        "./bot",
        "bin/ladder",
        'mkdir probe && cp "$PROBES/probe.go" probe && go build -o bin/ ./probe',
        "bin/probe",
    ),
    "java": Commands(
        f"{JAVA} -jar example/target/bot.jar",
        f'{JAVA} --class-path ".:lib/*" LadderBot',
        'javac --class-path "lib/*" -d . LadderBot.java "$PROBES/Probe.java"',
        f'{JAVA} --class-path ".:lib/*" Probe',
    ),
}


def read_readme_blocks(language):
    """Return the language tag and the text of each code block in the README of `language`."""
    readme = (ROOT / "clients" / language / "README.md").read_text()
    return re.findall(r"^```(\w+)\n(.*?)^```", readme, re.DOTALL | re.MULTILINE)


class Project:
    """A project that is built once, even by parallel workers.

    `outputs` holds the standard output of each README script.
    """

    def __init__(self, language, directory, env):
        self.language = language
        self.directory = directory / language / "project"
        self.bot = shlex.split(LANGUAGES[language].bot)
        self.ladder = shlex.split(LANGUAGES[language].ladder)
        self.probe = shlex.split(LANGUAGES[language].probe)
        self._clone = self.directory.with_name("a clone")
        self._env = {**os.environ, **env, "DIKTAT": str(self._clone), "PROBES": str(PROBES)}
        outputs_path = directory / language / "outputs.json"
        with FileLock(directory / f"{language}.lock"):
            if not outputs_path.exists():
                outputs_path.write_text(json.dumps(self._build()))
        self.outputs = json.loads(outputs_path.read_text())

    def _build(self):
        shutil.rmtree(self.directory.parent, ignore_errors=True)
        self.directory.mkdir(parents=True)
        self._clone.symlink_to(ROOT)
        outputs = []
        for kind, text in read_readme_blocks(self.language):
            if kind == "sh":
                outputs.append(self.run(text))
            else:
                file = (
                    self.directory / text.split()[1]
                )  # The first line is a comment that names it.
                file.parent.mkdir(exist_ok=True)
                file.write_text(text)
        self.run(LANGUAGES[self.language].build_probe)
        return outputs

    def run(self, script):
        result = subprocess.run(
            ["sh", "-ec", script],
            cwd=self.directory,
            env=self._env,
            capture_output=True,
            text=True,
            timeout=BUILD_TIMEOUT_SECONDS,
        )
        assert result.returncode == 0, f"{script}\n{result.stdout}\n{result.stderr}"
        return result.stdout
