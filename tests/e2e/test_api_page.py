"""docs/api.md, run as it is written. Each `text` block lists lines of the output, in order."""

import os
import re
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.tools

PAGE = Path(__file__).parents[2] / "docs" / "api.md"
BREAK = "--- next block ---"


def test_api_page_commands_print_documented_output(server):
    blocks = re.findall(r"```bash\n(.*?)```(?:\n```text\n(.*?)```)?", PAGE.read_text(), re.DOTALL)
    script = f"echo '{BREAK}'\n".join(commands for commands, _ in blocks)
    run = subprocess.run(
        ["bash", "-e", "-c", script],
        env={**os.environ, "SERVER": server.address, "WEB": f"http://{server.web_address}"},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert run.returncode == 0, run.stderr
    assert len(blocks) > 5
    for (commands, expected), output in zip(blocks, run.stdout.split(BREAK), strict=True):
        for line in expected.splitlines():
            _, found, output = output.partition(line)
            assert found, f"{line!r} is not in what this printed:\n{commands}"


def test_health_check_works_through_reflection(server):
    command = ["grpcurl", "-plaintext", server.address, "grpc.health.v1.Health/Check"]
    assert '"SERVING"' in subprocess.check_output(command, text=True)
