"""A numba number type that holds `LANES` draws at once, in the processor's vector registers.

A loop over draws would send every partial sum through memory. With this type a kernel reads like
code for one draw: `load` a row of a C-contiguous float64 (n, LANES) array, use ``+ - * /`` with
other lanes or with floats, and `store` the result. Rows are not bounds-checked.
"""

import operator
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_ALIGNMENT = 64
# numba's annotations count the typing context among the arguments that a kernel passes.
_intrinsic: Any = intrinsic


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_LANES = _Lanes()


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile `function` on first use, free of the GIL, and cached if anywhere is writable."""
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # numba found no folder for its cache.
        return numba.njit(**options)(function)


def lane_array(length: int) -> np.ndarray:
    """Return zeros of shape (length, LANES), with no row astride a cache line's edge."""
    spare = np.zeros(length * LANES + _ALIGNMENT // 8)
    skip = -spare.ctypes.data % _ALIGNMENT // 8
    return spare[skip : skip + length * LANES].reshape(length, LANES)


def _is_lane_array(kind: Any) -> bool:
    return kind == types.Array(types.float64, 2, "C")


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    first = builder.gep(data, [builder.mul(arguments[1], arguments[1].type(LANES))])
    return builder.bitcast(first, _VECTOR.as_pointer())


def _broadcast(builder: Any, value: Any) -> Any:
    if value.type == _VECTOR:
        return value
    one = builder.insert_element(_VECTOR(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), LANES)(None))


@_intrinsic
def load(typing: Any, array: Any, row: Any) -> Any:
    """Read ``array[row]``."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=8)

    return (_LANES(array, types.intp), generate) if _is_lane_array(array) else None


@_intrinsic
def store(typing: Any, array: Any, row: Any, value: Any) -> Any:
    """Write ``array[row] = value``."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=8)

    return (types.void(array, types.intp, _LANES), generate) if _is_lane_array(array) else None


@_intrinsic
def fill(typing: Any, number: Any) -> Any:
    """Put one number in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _broadcast(builder, arguments[0])

    return _LANES(types.float64), generate


def _define(operation: Callable[[Any, Any], Any], instruction: Callable[..., Any]) -> None:
    pairs = [(_LANES, _LANES), (_LANES, types.float64), (types.float64, _LANES)]

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return instruction(builder, *(_broadcast(builder, each) for each in arguments))

    type_callable(operation)(lambda _: lambda a, b: _LANES if (a, b) in pairs else None)
    for pair in pairs:
        lower_builtin(operation, *pair)(generate)


def _arithmetic(name: str) -> Callable[..., Any]:
    return lambda builder, a, b: getattr(builder, name)(a, b, flags=["contract"])


def _choice(comparison: str) -> Callable[..., Any]:
    # A NaN in the second argument loses the comparison, and so is passed over.
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(comparison, b, a), b, a)


def least(a: Any, b: Any) -> Any:
    """Take the smaller number in each lane, passing over NaN in `b`. Only for kernels."""
    raise NotImplementedError


def greatest(a: Any, b: Any) -> Any:
    """Take the larger number in each lane, passing over NaN in `b`. Only for kernels."""
    raise NotImplementedError


for _name, _code in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define(getattr(operator, _name), _arithmetic(_code))
    _define(getattr(operator, f"i{_name}"), _arithmetic(_code))
_define(least, _choice("<"))
_define(greatest, _choice(">"))
