"""Games with a clock, solved backwards in time, one slice after another.

A state is a (slice, node, situation). Nodes are whatever a play moves between, such as spots on
the field, and may also be partial sums that other nodes share. Situations are whatever a play
rarely changes, such as the score; they lie along the innermost axis. Each node is a sum of terms::

    v[t, node, s] = sum of gate[s] * weight * v[t - lag, source, move[s]]

A weight is a probability that all situations share. A gate is a factor that differs between
situations. A move is a change of situation, such as three more points. Slice 0 is the clock at
zero. No lag reaches it but `EXPIRED`, so that "time runs out" is an outcome of its own; longer
lags stop at slice 1.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from bayessport.core.compiled import kernel
from bayessport.markov.lanes import fill, lane_array, load, store

# The node that is always 1, the gate that is always 1, and the move that changes nothing.
ONE = OPEN = STAY = 0
EXPIRED = -1

# Single precision halves the memory traffic, which is what limits the kernel.
_NUMBER = np.float32
_BLOCK = lane_array(1, _NUMBER).shape[1]
# Smaller factors are taken as 0: their products would be subnormal numbers, which are slow.
_NEGLIGIBLE = 1e-9


class Terms(NamedTuple):
    """The terms of all nodes, in the order in which they are summed."""

    # Within a sweep, no situation reads another's values, so blocks of them are solved apart.
    sweep: np.ndarray
    target: np.ndarray
    gate: np.ndarray
    lag: np.ndarray
    move: np.ndarray
    edge_start: np.ndarray
    source: np.ndarray


@dataclass(frozen=True, eq=False)
class Network:
    """A game's structure, apart from any probabilities. Made by `NetworkBuilder`."""

    terms: Terms
    nodes: int
    gates: int
    # The first nodes, whose earlier values a lag can read, and which a solution returns.
    remembered: int
    # From a draw's probabilities, followed by 1, to the weight of each edge.
    shares: sparse.csr_array

    def weights(self, probabilities: np.ndarray) -> np.ndarray:
        """Return each edge's weight in one draw."""
        weights = self.shares @ np.append(probabilities, 1.0)
        return np.where(np.abs(weights) > _NEGLIGIBLE, weights, 0).astype(_NUMBER)


class NetworkBuilder:
    """Collects nodes, gates and edges. Node 0 is `ONE`, and gate 0 is `OPEN`."""

    def __init__(self, remembered: int, probabilities: int) -> None:
        self._remembered, self._probabilities = remembered, probabilities
        self._nodes, self._gates = remembered, 1
        self._edges: list[np.ndarray] = []

    def nodes(self, count: int) -> np.ndarray:
        """Make nodes that last for one slice."""
        self._nodes += count
        return np.arange(self._nodes - count, self._nodes)

    def gates(self, *shape: int) -> np.ndarray:
        """Make an array of gates."""
        first, self._gates = self._gates, self._gates + int(np.prod(shape))
        return np.arange(first, self._gates).reshape(shape)

    def add(
        self,
        target: Any,
        source: Any,
        share: Any = 1.0,
        *,
        probability: Any = -1,
        gate: Any = OPEN,
        lag: Any = 0,
        move: Any = STAY,
    ) -> None:
        """Add edges of weight ``share * probabilities[probability]``. Arguments broadcast."""
        columns = np.broadcast_arrays(target, gate, lag, move, source, probability, share)
        edges = np.stack([column.ravel() for column in columns], axis=1).astype(float)
        self._edges.append(edges[edges[:, -1] != 0])

    def build(self) -> Network:
        """Merge parallel edges, and order the nodes so that each follows those it reads."""
        edges = np.concatenate(self._edges)
        target, gate, lag, move, source, probability = edges[:, :-1].T.astype(np.int64)
        # The kernel does not check bounds.
        if max(target.max(), source.max()) >= self._nodes or gate.max() >= self._gates:
            raise ValueError("An edge names a node or a gate that does not exist.")
        if (source[lag != 0] >= self._remembered).any():
            raise ValueError("A lag can only read a remembered node.")
        now = lag == 0
        depth = _longest_paths(self._nodes, target[now], source[now], 1)
        sweep = _longest_paths(self._nodes, target[now], source[now], move[now] != STAY)
        keys = np.stack([sweep[target], depth[target], target, gate, lag - EXPIRED, move, source])
        packed = np.ravel_multi_index(tuple(keys), keys.max(axis=1) + 1)
        _, first, edge = np.unique(packed, return_index=True, return_inverse=True)
        starts = np.flatnonzero(np.diff(keys[:-1, first], prepend=-1).any(axis=0))
        heads = [column[first[starts]] for column in (sweep[target], target, gate, lag, move)]
        columns = [*heads, np.append(starts, len(first)), source[first]]
        terms = Terms(*(column.astype(np.int32) for column in columns))
        shape = (len(first), self._probabilities + 1)
        shares = sparse.csr_array((edges[:, -1], (edge, probability % shape[1])), shape=shape)
        return Network(terms, self._nodes, self._gates, self._remembered, shares)


def _longest_paths(nodes: int, target: np.ndarray, source: np.ndarray, length: Any) -> np.ndarray:
    depth = np.zeros(nodes, dtype=np.int64)
    for _ in range(nodes):
        if (depth[target] >= depth[source] + length).all():
            return depth
        np.maximum.at(depth, target, depth[source] + length)
    raise ValueError("Nodes form a loop in which no time passes.")


class Countdown:
    """One backward pass, from the clock at zero. It keeps only the slices that a lag can reach.

    Parameters
    ----------
    network : Network
    moves : ndarray
        (moves, situations): the situation that each move leads to.

    Examples
    --------
    Each slice, a coin worth 1 is found with probability 0.25:

    >>> builder = NetworkBuilder(remembered=2, probabilities=1)
    >>> running = builder.gates()
    >>> builder.add(1, ONE, probability=0, gate=running)
    >>> builder.add(1, 1, lag=1, gate=running)
    >>> network = builder.build()
    >>> countdown = Countdown(network, moves=np.array([[0]]))
    >>> for is_running, slices in [(0, 1), (1, 8)]:
    ...     countdown.gates[running] = is_running
    ...     countdown.advance(network.weights([0.25]), slices)
    >>> countdown.values()[1]
    array([2.], dtype=float32)
    """

    def __init__(self, network: Network, moves: np.ndarray) -> None:
        situations = moves.shape[1]
        if (
            len(moves) <= network.terms.move.max()
            or not 0 <= moves.min() <= moves.max() < situations
        ):
            raise ValueError("Every move must lead from each situation to another.")
        self.network, self.slice = network, 0
        self.gates = np.zeros((network.gates, situations), _NUMBER)
        self.gates[OPEN] = 1
        # A block of situations holds its nodes, then slice 0, then a ring of the latest slices.
        blocks = -(-situations // _BLOCK)
        rows = network.nodes + (max(1, network.terms.lag.max()) + 1) * network.remembered
        self._values = lane_array(blocks * rows, _NUMBER).reshape(blocks, rows, _BLOCK)
        self._values[:, ONE] = 1
        self._gates = lane_array(blocks * network.gates, _NUMBER).reshape(blocks, -1, _BLOCK)
        padded = np.pad(moves, [(0, 0), (0, -situations % _BLOCK)]).astype(np.int64)
        self._moves = padded // _BLOCK * rows * _BLOCK + padded % _BLOCK

    def restart(self) -> None:
        """Go back to the clock at zero."""
        self.slice = 0

    def resume(self, later: Self, situations: np.ndarray) -> None:
        """Carry on from `later`, where our situations are its `situations`."""
        padded = np.pad(situations, (0, -len(situations) % _BLOCK)).reshape(-1, _BLOCK)
        history = later._values[padded // _BLOCK, self.network.nodes :, padded % _BLOCK]
        self.slice, self._values[:, self.network.nodes :] = later.slice, history.swapaxes(1, 2)

    def advance(self, weights: np.ndarray, slices: int) -> None:
        """Solve the next `slices` with the present `gates`."""
        network = self.network
        if weights.shape != network.terms.source.shape:
            raise ValueError("There must be one weight for each edge.")
        live = _gather_gates(self.gates, self._gates, network.terms)
        sizes = network.nodes, network.remembered, self.slice, self.slice + slices
        _advance(network.terms, live, weights, self._gates, self._moves, self._values, sizes)
        self.slice += slices

    def values(self) -> np.ndarray:
        """Return the latest slice, as (remembered nodes, situations)."""
        by_node = self._values[:, : self.network.remembered].swapaxes(0, 1)
        return by_node.reshape(len(by_node), -1)[:, : self.gates.shape[1]].copy()


@kernel
def _gather_gates(gates: np.ndarray, by_block: np.ndarray, terms: Terms) -> np.ndarray:
    """Lay the gates out by block, and list the terms that are open or that start a node."""
    is_open = np.zeros(len(gates), dtype=np.bool_)
    for gate in range(len(gates)):
        for at in range(gates.shape[1]):
            counts = abs(gates[gate, at]) > _NEGLIGIBLE
            by_block[at // _BLOCK, gate, at % _BLOCK] = gates[gate, at] if counts else 0
            is_open[gate] |= counts
    live, count = np.empty(len(terms.target), dtype=np.uint32), 0
    for term in range(len(live)):
        if is_open[terms.gate[term]] or term == 0 or terms.target[term] != terms.target[term - 1]:
            live[count] = term
            count += 1
    return live[:count]


@kernel
def _advance(
    terms: Terms,
    live: np.ndarray,
    weights: np.ndarray,
    gates: np.ndarray,
    moves: np.ndarray,
    by_block: np.ndarray,
    sizes: tuple[int, int, int, int],
) -> None:
    nodes, remembered, first, stop = sizes
    blocks, rows, _ = by_block.shape
    ring = (rows - nodes) // remembered - 1
    values = by_block.reshape(-1, _BLOCK)
    # The first row of the slice that each lag reads, from EXPIRED on.
    bases = np.zeros(ring + 2, dtype=np.int64)
    sweep_start = np.zeros(terms.sweep[-1] + 2, dtype=np.int64)
    for at, term in enumerate(live):
        sweep_start[terms.sweep[term] + 1] = at + 1
    for now in range(first, stop):
        bases[0] = nodes
        for lag in range(1, ring + 1):
            bases[lag + 1] = nodes + (now > 1) * (1 + max(now - lag - 1, 0) % ring) * remembered
        for sweep in range(len(sweep_start) - 1):
            chosen = live[sweep_start[sweep] : sweep_start[sweep + 1]]
            for block in range(blocks):
                _sum_terms(terms, chosen, weights, gates[block], moves, bases, by_block, block)
        slot = nodes + (now > 0) * (1 + (now - 1) % ring) * remembered
        for block in range(blocks):
            for row in range(block * rows, block * rows + remembered):
                store(values, row + slot, load(values, row))


@kernel
def _sum_terms(
    terms: Terms,
    chosen: np.ndarray,
    weights: np.ndarray,
    gates: np.ndarray,
    moves: np.ndarray,
    bases: np.ndarray,
    by_block: np.ndarray,
    block: int,
) -> None:
    """Sum terms into one block's nodes. Unsigned indices spare numba a test for negative ones."""
    _, target, gate, lag, move, edge_start, source = terms
    values, flat, moved = by_block[block], by_block.reshape(-1), np.empty((1, _BLOCK), _NUMBER)
    node, total = -1, fill(_NUMBER(0))
    for at in range(len(chosen)):
        term = chosen[at]
        if target[term] != node:
            node, total = target[term], fill(_NUMBER(0))
        base, part = bases[np.uint64(lag[term] + 1)], fill(_NUMBER(0))
        edge, last = np.uint64(edge_start[term]), np.uint64(edge_start[np.uint64(term + 1)])
        while edge < last:
            if move[term] == STAY:
                part += weights[edge] * load(values, base + source[edge])
            else:
                for lane in range(_BLOCK):
                    to = moves[np.uint64(move[term]), np.uint64(block * _BLOCK + lane)]
                    moved[0, lane] = flat[np.uint64((base + source[edge]) * _BLOCK + to)]
                part += weights[edge] * load(moved, 0)
            edge += np.uint64(1)
        total += part * load(gates, gate[term])
        store(values, node, total)
