"""Rebuild the counts behind ``bayessport.football.pretrained()``.

    python models/football/recipe.py data/football/pbp_2019.parquet data/football/pbp_202?.parquet

The files are nflfastR play-by-play; see README.md.
"""

import io
import sys

import numpy as np

import bayessport as bs
from bayessport.core.files import write_atomically
from bayessport.football.fitting import SHIPPED_COUNTS


def main(plays: list[str], output: str = str(SHIPPED_COUNTS)) -> None:
    model = bs.football.fit(plays)
    content = io.BytesIO()
    np.savez_compressed(content, seasons=model.seasons, allow_pickle=False, **model.counts)
    write_atomically(output, content.getvalue())
    print(model)


if __name__ == "__main__":
    main(sys.argv[1:])
