"""Print each named benchmark, or all, as a Markdown table."""

import sys
from importlib import import_module
from pathlib import Path

if __name__ == "__main__":
    known = sorted(
        path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*")
    )
    for name in sys.argv[1:] or known:
        benchmark, header = import_module(f"speed.bench_{name}"), None
        print(f"\n## {name}: {benchmark.__doc__.splitlines()[0]}")
        for row in benchmark.rows():
            if header != list(row):
                header = list(row)
                print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
            shown = (f"{v:.3g}" if isinstance(v, float) else str(v) for v in row.values())
            print(f"| {' | '.join(shown)} |", flush=True)
