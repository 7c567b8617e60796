"""A user's chain as plain arrays. docs/chains.md describes them."""

import json
from typing import TYPE_CHECKING

import numpy as np

from bayessport.core.errors import InputError
from bayessport.markov.counts import CountedChain
from bayessport.markov.rows import Rows
from bayessport.markov.structure import Structure
from bayessport.markov.terminals import States
from bayessport.readers.transitions import plain_label

if TYPE_CHECKING:
    import xarray as xr


def pack_chain(chain: CountedChain) -> "xr.Dataset":
    """Lay out everything that defines the posterior."""
    import xarray as xr

    structure = chain.structure
    labels = np.frombuffer(json.dumps(chain.states.labels).encode(), dtype=np.uint8)
    packed = xr.Dataset(
        {
            "labels": ("byte", labels),
            "state_row": ("position", structure.state_row),
            "win": ("position", chain.wins),
            "row_size": ("row", structure.rows.sizes),
            "count": ("outcome", chain.counts),
            "prior": ("outcome", chain.prior),
            "next_state": ("edge", structure.next_state),
            "reward": ("edge", structure.reward),
        }
    )
    if chain.tilt is not None:
        packed["lean"] = "outcome", chain.tilt[0]
        packed["tilt"] = "moment", list(chain.tilt[1:])
    return packed


def unpack_chain(packed: "xr.Dataset") -> CountedChain:
    """Undo `pack_chain`."""
    saved = {name: array.to_numpy() for name, array in packed.items()}
    try:
        states = States(list(map(plain_label, json.loads(saved["labels"].tobytes()))))
        rows = Rows(saved["row_size"])
        structure = Structure(rows, saved["state_row"], saved["next_state"], saved["reward"])
        tilt = (saved["lean"], saved["tilt"][0], saved["tilt"][1]) if "lean" in saved else None
    except (ValueError, IndexError) as error:
        raise InputError(f"The saved chain is damaged: {error}") from error
    return CountedChain(states, structure, saved["count"], saved["prior"], saved["win"], tilt)
