"""Compiling a PyMC model for nutpie, as briefly as its size allows.

nutpie's own compilation takes several seconds in every process, but then runs on all cores.
A small model samples in less time than that. It gets plain PyTensor functions instead, which
PyTensor keeps on disk, and which serve other games of the same shape by swapping the data.
"""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import nutpie
import pymc as pm
import pytensor.tensor as pt
from nutpie.compiled_pyfunc import from_pyfunc
from pymc.initial_point import make_initial_point_fn
from pymc.pytensorf import join_nonshared_inputs, rewrite_pregrad

# Numbers in the model's data, past which a second core repays the longer compilation.
_LARGE = 40_000
_MOST_KEPT = 8


@dataclass(frozen=True)
class _Functions:
    model: pm.Model
    start: np.ndarray
    log_density: Any
    expand: Any


_KEPT: OrderedDict[Hashable, _Functions] = OrderedDict()
# A PyTensor function serves one caller at a time.
_IN_USE = threading.Lock()


@contextmanager
def compiled(
    model: pm.Model, variables: Sequence[str], structure: Hashable | None
) -> Iterator[tuple[Any, int | None]]:
    """Yield a nutpie model that records `variables`, and how many cores it may use.

    Models with the same `structure`, names and shapes must differ only in their ``pm.Data``.
    """
    if sum(np.size(each.get_value(borrow=True)) for each in model.data_vars) > _LARGE:
        yield nutpie.compile_pymc_model(model, var_names=variables, freeze_model=True), None
        return
    with _IN_USE:
        yield _for_nutpie(_functions(model, variables, structure), model, variables), 1


def _functions(model: pm.Model, variables: Sequence[str], structure: Hashable | None) -> _Functions:
    point = _starting_point(model)
    if structure is None:
        return _compile(model, variables, point)
    shapes = tuple(np.shape(value) for value in point.values())
    key = (structure, tuple(model.named_vars), tuple(variables), shapes)
    if key not in _KEPT:
        _KEPT[key] = _compile(model, variables, point)
        if len(_KEPT) > _MOST_KEPT:
            _KEPT.popitem(last=False)
    kept = _KEPT[key]
    for data in model.data_vars:
        kept.model[data.name].set_value(data.get_value())
    for dim, length in model.dim_lengths.items():
        if hasattr(length, "get_value"):
            kept.model.dim_lengths[dim].set_value(length.get_value())
    return _Functions(kept.model, _flat(point), kept.log_density, kept.expand)


def _starting_point(model: pm.Model) -> dict[str, np.ndarray]:
    return make_initial_point_fn(model=model, return_transformed=True)(0)


def _flat(point: dict[str, np.ndarray]) -> np.ndarray:
    return np.concatenate([np.ravel(value) for value in point.values()])


def _compile(model: pm.Model, variables: Sequence[str], point: dict[str, np.ndarray]) -> _Functions:
    inputs = [model.rvs_to_values[each] for each in model.free_RVs]
    outputs = model.replace_rvs_by_values([model[name] for name in variables])
    (logp, *outputs), flat = join_nonshared_inputs(point, [model.logp(), *outputs], inputs)
    logp = rewrite_pregrad(logp)
    with model:
        log_density = pm.compile([flat], [logp, pt.grad(logp, flat)], trust_input=True)
        expand = pm.compile([flat], outputs, trust_input=True)
    return _Functions(model, _flat(point), log_density, expand)


def _for_nutpie(functions: _Functions, model: pm.Model, variables: Sequence[str]) -> Any:
    def log_density(flat: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = functions.log_density(flat)
        return float(value), gradient

    def expand(flat: np.ndarray) -> dict[str, np.ndarray]:
        return dict(zip(variables, map(np.array, functions.expand(flat)), strict=True))

    def start(seed: int) -> np.ndarray:
        return functions.start + np.random.default_rng(seed).uniform(-1, 1, len(functions.start))

    dims = {name: tuple(model.named_vars_to_dims.get(name, ())) for name in variables}
    return from_pyfunc(
        ndim=len(functions.start),
        make_logp_fn=lambda: log_density,
        make_expand_fn=lambda *seeds: expand,
        expanded_dtypes=[np.dtype(float)] * len(variables),
        expanded_shapes=[value.shape for value in expand(functions.start).values()],
        expanded_names=list(variables),
        coords={dim: list(model.coords[dim] or ()) for each in dims.values() for dim in each},
        dims={name: each for name, each in dims.items() if each},
        make_initial_point_fn=start,
    )
