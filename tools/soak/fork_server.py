"""Runs `diktat` again and again, with its modules imported once: that is most of a start's cost.

For each line of JSON arguments it sends SIGKILL to the last process, forks the next, and prints
how the last one ended. The processes write to standard error.
"""

import gc
import json
import os
import signal
import sys

import uvloop  # noqa: F401

import diktat_cli.commands.serve
import diktat_cli.main
import diktat_server.app.process  # noqa: F401


def kill_process(pid):
    if pid is None:
        return None
    os.kill(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def fork_diktat(arguments):
    if pid := os.fork():
        return pid
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    try:
        os._exit(diktat_cli.main.main(arguments))
    finally:
        os._exit(1)


def main():
    gc.freeze()
    pid = None
    try:
        for line in sys.stdin:
            status, pid = kill_process(pid), None
            pid = fork_diktat(json.loads(line))
            print(json.dumps(status), flush=True)
    finally:
        kill_process(pid)


if __name__ == "__main__":
    main()
