"""The command line, as `candela` or `python -m candela`."""

import os
import sys

from candela._library import PROGRAM


def main() -> None:
    os.execv(PROGRAM, ["candela", *sys.argv[1:]])


if __name__ == "__main__":
    main()
