"""Simulated paths through a chain, each under one draw of the transition probabilities."""

import numpy as np

from bayessport.core.errors import InputError
from bayessport.core.seeds import generator
from bayessport.markov.loops import compiled
from bayessport.markov.posterior import RowDraws
from bayessport.markov.solver import draw_blocks
from bayessport.markov.structure import Structure

MOST_STEPS = 50_000_000
_STEPS_AT_ONCE = 2**20


def walk(
    structure: Structure, source: RowDraws, start: int, paths: int, max_steps: int, seed: int | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each path's draw and length, and the edges that all of them take, end to end."""
    rng = generator(seed, "paths")
    chosen = rng.permutation(source.draws)[: paths % source.draws]
    draw = np.repeat(
        np.arange(source.draws), paths // source.draws + np.bincount(chosen, minlength=source.draws)
    )
    lengths, step = np.zeros(paths, dtype=np.int64), compiled(_walk)
    taken, total = [np.empty(0, dtype=np.int64)], 0
    edges = structure.edge_start, structure.edges[1], structure.next_state.astype(np.int64)
    for block in draw_blocks(source.draws):
        mine = slice(*np.searchsorted(draw, [block.start, block.stop]))
        lanes = draw[mine] - block.start
        if not len(lanes):
            continue
        probabilities, cursor = np.ascontiguousarray(source(block)), np.array([0, start])
        size = 8 * len(lanes)
        while cursor[0] < len(lanes):
            uniforms, out = rng.random(size), np.empty(size, dtype=np.int64)
            limits = start, max_steps
            used = step(*edges, probabilities, lanes, limits, uniforms, cursor, lengths[mine], out)
            taken.append(out[:used])
            total, size = total + used, min(2 * size, _STEPS_AT_ONCE)
            if total > MOST_STEPS:
                raise InputError(
                    f"These paths are past the limit of {MOST_STEPS:,} steps in all. Ask for "
                    "fewer, or cut them short with max_steps."
                )
    return draw, lengths, np.concatenate(taken)


def _walk(
    edge_start: np.ndarray,
    outcome: np.ndarray,
    next_state: np.ndarray,
    probabilities: np.ndarray,
    lanes: np.ndarray,
    limits: tuple[int, int],
    uniforms: np.ndarray,
    cursor: np.ndarray,
    lengths: np.ndarray,
    taken: np.ndarray,
) -> int:
    """Walk on from `cursor`, a path and a state, until paths or random numbers run out."""
    start, max_steps = limits
    path, state, used = cursor[0], cursor[1], 0
    while path < len(lanes) and used < len(uniforms):
        if edge_start[state] == edge_start[state + 1] or lengths[path] == max_steps:
            path, state = path + 1, start
            continue
        edge, left = edge_start[state], uniforms[used]
        while edge + 1 < edge_start[state + 1]:
            left -= probabilities[outcome[edge], lanes[path]]
            if left < 0:
                break
            edge += 1
        taken[used], state = edge, next_state[edge]
        used += 1
        lengths[path] += 1
    cursor[0], cursor[1] = path, state
    return used
