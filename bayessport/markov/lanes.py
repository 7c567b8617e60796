"""A numba number type that holds `LANES` draws at once, in the processor's vector registers.

A loop over draws would send every partial sum through memory. With this type a kernel reads like
code for one draw: `load` a row of a `lane_array`, use ``+ - * /`` with other lanes or with floats
of the same precision, and `store` the result. In single precision a row holds twice the draws.
Rows are not bounds-checked.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16

_ROW_BYTES = 8 * LANES
_CACHE_LINE = 64
# numba's annotations count the typing context among the arguments that a kernel passes.
_intrinsic: Any = intrinsic


class _Lanes(types.Type):
    def __init__(self, number: types.Float) -> None:
        self.number = number
        super().__init__(name=f"Lanes({number})")

    @property
    def vector(self) -> ir.VectorType:
        element = ir.DoubleType() if self.number == types.float64 else ir.FloatType()
        return ir.VectorType(element, 8 * _ROW_BYTES // self.number.bitwidth)


_OF_NUMBER = {number: _Lanes(number) for number in (types.float64, types.float32)}
_OF_ARRAY = {types.Array(number, 2, "C"): lanes for number, lanes in _OF_NUMBER.items()}
_OF_OPERANDS = {
    pair: lanes
    for number, lanes in _OF_NUMBER.items()
    for pair in ((lanes, lanes), (lanes, number), (number, lanes))
}


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Lanes) -> None:
        super().__init__(manager, kind, kind.vector)


def lane_array(length: int, dtype: Any = np.float64) -> np.ndarray:
    """Return `length` rows of zeros, each starting on a cache line."""
    spare = np.zeros(length * _ROW_BYTES + _CACHE_LINE, dtype=np.uint8)
    skip = -spare.ctypes.data % _CACHE_LINE
    return spare[skip : skip + length * _ROW_BYTES].reshape(length, _ROW_BYTES).view(dtype)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    vector = _OF_ARRAY[signature.args[0]].vector
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    first = builder.gep(data, [builder.mul(arguments[1], arguments[1].type(vector.count))])
    return builder.bitcast(first, vector.as_pointer())


def _broadcast(builder: Any, value: Any, vector: ir.VectorType) -> Any:
    if value.type == vector:
        return value
    one = builder.insert_element(vector(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), vector.count)(None))


@_intrinsic
def load(typing: Any, array: Any, row: Any) -> Any:
    """Read ``array[row]``."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return (_OF_ARRAY[array](array, types.intp), generate) if array in _OF_ARRAY else None


@_intrinsic
def store(typing: Any, array: Any, row: Any, value: Any) -> Any:
    """Write ``array[row] = value``."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    fits = _OF_ARRAY.get(array) == value
    return (types.void(array, types.intp, value), generate) if fits else None


@_intrinsic
def fill(typing: Any, number: Any) -> Any:
    """Put one float in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _broadcast(builder, arguments[0], signature.return_type.vector)

    return (_OF_NUMBER[number](number), generate) if number in _OF_NUMBER else None


def _define(operation: Callable[[Any, Any], Any], instruction: Callable[..., Any]) -> None:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = signature.return_type.vector
        return instruction(builder, *(_broadcast(builder, each, vector) for each in arguments))

    type_callable(operation)(lambda _: lambda a, b: _OF_OPERANDS.get((a, b)))
    for pair in ((_Lanes, _Lanes), (_Lanes, types.Float), (types.Float, _Lanes)):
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
