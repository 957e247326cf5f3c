"""Teach Numba the functions of `lanes`."""

import functools
import itertools
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing import templates
from numba.extending import lower_builtin, models, register_model

from lrdbench.numerics import lanes

_VECTOR = ir.VectorType(ir.DoubleType(), lanes.WIDTH)
_LANE = [ir.IntType(32)(lane) for lane in range(lanes.WIDTH)]
_INSTRUCTIONS = {
    "fadd": (operator.add, operator.iadd),
    "fsub": (operator.sub, operator.isub),
    "fmul": (operator.mul, operator.imul),
    "fdiv": (operator.truediv, operator.itruediv),
}


class _LanesType(types.Type):
    pass


_LANES = _LanesType("Lanes")
_OPERANDS = (_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType)
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


class _Call:
    """The code for one call, whose first argument is an array if it has any."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder = context, builder
        self._arguments = list(zip(values, signature.args, strict=True))

    def argument(self, position: int, kind: Any) -> Any:
        value, given = self._arguments[position]
        if kind == _LANES and given != _LANES:
            return self.joined([self.argument(position, types.float64)] * lanes.WIDTH)
        return self.context.cast(self.builder, value, given, kind)

    def joined(self, numbers: list[Any]) -> Any:
        vector = _VECTOR(ir.Undefined)
        for lane, number in zip(_LANE, numbers, strict=True):
            vector = self.builder.insert_element(vector, number, lane)
        return vector

    def split(self, position: int) -> list[Any]:
        vector = self.argument(position, _LANES)
        return [self.builder.extract_element(vector, lane) for lane in _LANE]

    def neighbours(self) -> Any:
        start = self.builder.gep(self._array().data, [self.argument(1, types.intp)])
        return self.builder.bitcast(start, _VECTOR.as_pointer())

    def column(self) -> list[Any]:
        builder, array = self.builder, self._array()
        rows, n = cgutils.unpack_tuple(builder, array.shape)
        row, column = self.argument(1, types.intp), self.argument(2, types.intp)
        last, places = builder.sub(rows, row.type(1)), []
        for lane in range(lanes.WIDTH):
            wanted = builder.add(row, row.type(lane))
            taken = builder.select(builder.icmp_signed("<", wanted, last), wanted, last)
            places.append(builder.gep(array.data, [builder.add(builder.mul(taken, n), column)]))
        return places

    def _array(self) -> Any:
        value, kind = self._arguments[0]
        if kind.layout != "C" or kind.dtype != types.float64:
            raise TypeError(f"lanes need a contiguous array of floats, not {kind}")
        return self.context.make_array(kind)(self.context, self.builder, value)


Code = Callable[[_Call], Any]


def _define(function: Any, result: Any, code: Code, *arguments: Any) -> None:
    """Calls of ``function`` whose arguments are of these classes of types compile to ``code``."""

    class Typing(templates.AbstractTemplate):
        key = function

        def generic(self, given: Any, keywords: Any) -> Any:
            fits = len(given) == len(arguments) and all(map(isinstance, given, arguments))
            return result(*given) if fits else None

    def lower(context: Any, *call: Any) -> Any:
        value = code(_Call(context, *call))
        return context.get_dummy_value() if result == types.none else value

    templates.infer_global(function)(Typing)
    lower_builtin(function, *arguments)(lower)


def _load(call: _Call) -> Any:
    return call.builder.load(call.neighbours(), align=8)


def _store(call: _Call) -> None:
    call.builder.store(call.argument(2, _LANES), call.neighbours(), align=8)


def _gather(call: _Call) -> Any:
    return call.joined([call.builder.load(place) for place in call.column()])


def _scatter(call: _Call) -> None:
    for number, place in zip(call.split(3), call.column(), strict=True):
        call.builder.store(number, place)


def _total(call: _Call) -> Any:
    (a, b, c, d), add = call.split(0), call.builder.fadd
    return add(add(a, b), add(c, d))


def _arithmetic(instruction: str, call: _Call) -> Any:
    # Given a flag, Numba adds none of its own, so the steps keep the order that is written.
    operands = call.argument(0, _LANES), call.argument(1, _LANES)
    return getattr(call.builder, instruction)(*operands, flags=["contract"])


_define(lanes.zero, _LANES, lambda call: _VECTOR([0.0] * lanes.WIDTH))
_define(lanes.load, _LANES, _load, types.Array, types.Integer)
_define(lanes.store, types.none, _store, types.Array, types.Integer, _LanesType)
_define(lanes.gather, _LANES, _gather, types.Array, types.Integer, types.Integer)
_define(lanes.scatter, types.none, _scatter, types.Array, types.Integer, types.Integer, _LanesType)
_define(lanes.total, types.float64, _total, _LanesType)
for _instruction, _operators in _INSTRUCTIONS.items():
    for _operator, _pair in itertools.product(_operators, _OPERANDS):
        _define(_operator, _LANES, functools.partial(_arithmetic, _instruction), *_pair)
