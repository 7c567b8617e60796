"""Where a chain is after one step or n, and where it ends, for each draw."""

from dataclasses import replace

import numpy as np

from bayessport.core.limits import require_memory, require_within
from bayessport.core.threads import in_threads
from bayessport.markov.loops import compiled, fill, load, store
from bayessport.markov.posterior import RowDraws
from bayessport.markov.solver import BLOCK, draw_blocks, solve
from bayessport.markov.structure import Structure

# About an hour on one core.
_MOST_WORK = 10**13
# How many times faster a dense product multiplies than a sparse step does.
_DENSE_ADVANTAGE = 4
_ADVICE = "Name the starting states with start, or fit fewer draws."


def step_draws(structure: Structure, source: RowDraws, starts: np.ndarray, n: int) -> np.ndarray:
    """Return the chance of each state `n` steps after each start, (starts, states, draws)."""
    states, draws = structure.states, source.draws
    require_memory("These probabilities", len(starts) * states * draws, _ADVICE)
    stepping = n * len(starts) * (len(structure.next_state) + states)
    squaring = (n.bit_length() + n.bit_count()) * states**3 // _DENSE_ADVANTAGE
    work = min(stepping, squaring) * draws
    require_within("multiplications", work, _MOST_WORK)
    advance = _by_steps if stepping <= squaring else _by_squaring
    result = np.empty((len(starts), states, draws))

    def one_block(block: slice) -> None:
        result[..., block] = advance(structure, source(block), starts, n)

    list(in_threads(one_block, draw_blocks(draws), "Stepping the chain", work))
    return result


def absorption_draws(structure: Structure, source: RowDraws, starts: np.ndarray) -> np.ndarray:
    """Return the chance of ending in each terminal state, (starts, terminals, draws)."""
    terminals, draws = np.flatnonzero(structure.state_row < 0), source.draws
    require_memory("These probabilities", len(starts) * len(terminals) * draws, _ADVICE)
    require_within(
        "multiplications", len(terminals) * len(structure.next_state) * draws, _MOST_WORK
    )
    unpaid = replace(structure, reward=0.0)
    result = np.empty((len(starts), len(terminals), draws))
    for at in range(len(terminals)):
        boundary = terminals[[at]], np.ones(1)
        result[:, at] = solve(unpaid, source, draws=draws, boundary=boundary, keep=starts)
    return result


def matrix_draws(structure: Structure, source: RowDraws) -> np.ndarray:
    """Return the transition matrices, (states, states, draws)."""
    states, draws = structure.states, source.draws
    advice = "transitions() lists the possible moves instead."
    require_memory("The transition matrices", states**2 * draws, advice)
    matrices = np.zeros((draws, states, states))

    def one_block(block: slice) -> None:
        _enter(matrices[block], structure, source(block))

    list(in_threads(one_block, draw_blocks(draws), "Drawing", matrices.size))
    return np.moveaxis(matrices, 0, -1)


def _enter(matrices: np.ndarray, structure: Structure, probabilities: np.ndarray) -> None:
    """Fill in (draws, states, states) zeros, with terminal states that stay put."""
    state, outcome = structure.edges
    cells = state * structure.states + structure.next_state
    for matrix, chances in zip(matrices, probabilities[outcome].T, strict=True):
        np.add.at(matrix.reshape(-1), cells, chances)
    terminal = np.flatnonzero(structure.state_row < 0)
    matrices[:, terminal, terminal] = 1


def _by_squaring(
    structure: Structure, probabilities: np.ndarray, starts: np.ndarray, n: int
) -> np.ndarray:
    power = np.zeros((probabilities.shape[1], structure.states, structure.states))
    _enter(power, structure, probabilities)
    reached = np.broadcast_to(np.eye(structure.states)[starts], power[:, starts].shape)
    for bit in reversed(f"{n:b}"):
        if bit == "1":
            reached = reached @ power
        power = power @ power
        # Squaring would also double the rounding error in each row's sum.
        power /= power.sum(axis=-1, keepdims=True)
    return np.moveaxis(reached, 0, -1)


def _by_steps(
    structure: Structure, probabilities: np.ndarray, starts: np.ndarray, n: int
) -> np.ndarray:
    from bayessport.markov.lanes import lane_array

    width = probabilities.shape[1]
    padded = lane_array(len(probabilities))
    padded[:, :width] = probabilities
    reached = lane_array(len(starts) * structure.states).reshape(len(starts), -1, BLOCK)
    reached[np.arange(len(starts)), starts] = 1
    edges = structure.edge_start, structure.edges[1], structure.next_state.astype(np.int64)
    compiled(_advance)(*edges, padded, n, reached, lane_array(structure.states))
    return reached[..., :width]


def _advance(
    edge_start: np.ndarray,
    outcome: np.ndarray,
    next_state: np.ndarray,
    probabilities: np.ndarray,
    n: int,
    reached: np.ndarray,
    after: np.ndarray,
) -> None:
    for start in range(len(reached)):
        now = reached[start]
        for _ in range(n):
            for state in range(len(now)):
                here = load(now, state)
                if edge_start[state] == edge_start[state + 1]:
                    store(after, state, load(after, state) + here)
                for edge in range(edge_start[state], edge_start[state + 1]):
                    to = next_state[edge]
                    store(after, to, load(after, to) + here * load(probabilities, outcome[edge]))
            for state in range(len(now)):
                store(now, state, load(after, state))
                store(after, state, fill(0.0))
