"""Rebuild the counts behind ``bayessport.baseball.pretrained()``.

    python models/baseball/recipe.py data/baseball/cwevent_202[0-3].parquet

The files are Retrosheet's regular seasons, converted by Chadwick's ``cwevent``; see README.md.
"""

import argparse
import gzip
from pathlib import Path

import bayessport as bs
from bayessport.baseball.fitting import SHIPPED_COUNTS
from bayessport.core.files import write_atomically

NOTICE = """\
# The information used here was obtained free of charge from and is copyrighted by Retrosheet.
# Interested parties may contact Retrosheet at "www.retrosheet.org".
"""


def main() -> None:
    parser = argparse.ArgumentParser(description="Rebuild the ready-made baseball model.")
    parser.add_argument("plays", nargs="+", help="play-by-play files")
    parser.add_argument("--output", type=Path, default=str(SHIPPED_COUNTS))
    chosen = parser.parse_args()
    model = bs.baseball.fit(chosen.plays, seed=0)
    text = NOTICE + model.counts.table().to_csv(index=False, lineterminator="\n")
    write_atomically(chosen.output, gzip.compress(text.encode(), mtime=0))
    print(model)


if __name__ == "__main__":
    main()
