"""Reproduce the documented figures: ``python -m benchmarks speed|accuracy|calibration``."""

import argparse
import importlib
import pkgutil
from collections.abc import Iterable
from types import ModuleType

from benchmarks.harness import Row


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suite", choices=["speed", "accuracy", "calibration"])
    parser.add_argument("topics", nargs="*", help="modules of the suite; by default, all")
    chosen = parser.parse_args()
    suite = importlib.import_module(f"benchmarks.{chosen.suite}")
    for topic in chosen.topics or [found.name for found in pkgutil.iter_modules(suite.__path__)]:
        module = importlib.import_module(f"{suite.__name__}.{topic}")
        print(f"\n## {topic}", flush=True)
        if chosen.suite == "speed":
            _print_timings(module.rows())
        else:
            _print_tables(module)


def _print_timings(rows: Iterable[Row]) -> None:
    _print_header(["job", "seconds", "peak MB", "peer", "its seconds", "its MB", "ratio", "remark"])
    for row in rows:
        peer = ["", "", "", ""]
        if row.peer is not None:
            ratio = f"{row.ratio:,.0f}x" if row.ratio >= 10 else f"{row.ratio:.2g}x"
            peer = [row.peer_name, f"{row.peer.seconds:.3g}", f"{row.peer.peak_mb:,.0f}", ratio]
        ours = [f"{row.ours.seconds:.3g}", f"{row.ours.peak_mb:,.0f}"]
        _print_cells([row.job, *ours, *peer, row.remark])


def _print_tables(module: ModuleType) -> None:
    for title, table in module.tables():
        table = table.reset_index(drop=all(name is None for name in table.index.names))
        print(f"\n### {title}")
        _print_header(list(table.columns))
        for row in table.itertuples(index=False):
            _print_cells([f"{cell:.4f}" if isinstance(cell, float) else cell for cell in row])


def _print_header(names: list[str]) -> None:
    print()
    _print_cells(names)
    _print_cells(["---"] * len(names))


def _print_cells(cells: Iterable[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


if __name__ == "__main__":
    main()
