"""The entry point of the `diktat` command and of `python -m diktat_cli`."""

import sys


def start() -> int:
    try:
        from diktat_cli.main import main  # Slow enough to be interrupted by Ctrl-C.

        return main()
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(start())
