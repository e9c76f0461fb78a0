"""Bot and probe subprocesses, with waits on their output."""

import os
import subprocess
from contextlib import contextmanager

from diktat_client import Update
from tests.support.waiting import wait_until

TIMEOUT_SECONDS = 180


def iter_items(table, item_type):
    """Yield the items of `table` that are of `item_type`, with a timeout on each read."""
    while (item := table.next(TIMEOUT_SECONDS)) is not None:
        if isinstance(item, item_type):
            yield item


def iter_events(table, event_type):
    return (
        event
        for update in iter_items(table, Update)
        for event in update.events
        if isinstance(event, event_type)
    )


@contextmanager
def open_launcher(projects, log_directory):
    """Yield a function that starts a program. Kill every started program on exit."""
    programs = []

    def start(language, program, *arguments, **env):
        project = projects[language]
        command = [*getattr(project, program), *map(str, arguments)]
        programs.append(
            Program(command, project.directory, log_directory / f"{len(programs)}.log", env)
        )
        return programs[-1]

    try:
        yield start
    finally:
        for program in programs:
            program.kill()


class Program:
    def __init__(self, command, directory, log_path, env):
        self._log = log_path
        with log_path.open("wb") as output:
            self.process = subprocess.Popen(
                command,
                cwd=directory,
                env={**os.environ, **env},
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
            )

    @property
    def output(self):
        return self._log.read_text()

    def wait_until(self, condition):
        """Wait for `condition`. Fail with the output if the process exits first."""
        wait_until(
            lambda: condition() or self.process.poll() is not None, "a program", TIMEOUT_SECONDS
        )
        assert condition(), self.output

    def wait_for(self, text):
        self.wait_until(lambda: text in self.output)

    def finish(self, expected_status=0):
        """Wait for the process to exit with `expected_status`, and return its last output line."""
        assert self.process.wait(TIMEOUT_SECONDS) == expected_status, self.output
        return self.output.splitlines()[-1]

    def send_line(self):
        os.write(self.process.stdin.fileno(), b"\n")

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdin.close()
