"""The command line: ``python -m kernels doctor`` and ``python -m kernels bench``."""

import argparse
import sys
from pathlib import Path


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m kernels")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("doctor", help="check this machine's set-up, and say how to mend it")
    bench = commands.add_parser("bench", help="time every method beside NVIDIA's libraries")
    bench.add_argument(
        "--out",
        type=Path,
        default=Path("bench-results"),
        help="where each run gets a folder with its JSON and plots (default: %(default)s)",
    )
    bench.add_argument("--only", choices=("matmul", "sparse", "sum"), help="run one part")
    options = parser.parse_args(arguments)

    # Imported late, since `doctor` must start when Numba cannot.
    if options.command == "doctor":
        from . import doctor

        return doctor.main()
    from .course.bench import command

    return command.run(options.out, options.only)


if __name__ == "__main__":
    sys.exit(main())
