"""The operators and functions of lanes, as LLVM vectors. Kernels import them from `lanes.py`."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model

from driftbloom.compiler import WEBASSEMBLY
from driftbloom.compiler.flat import address, declare

type Operation = Callable[..., Any]

LATE = "late."  # before the name of one of LLVM's functions, until `webassembly.py` has had the code optimised
REGISTER = 16  # bytes, in WebAssembly


class LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        self.is_float, self.signed = isinstance(dtype, types.Float), getattr(dtype, "signed", False)
        super().__init__(f"Lanes({dtype}, {count})")

    @property
    def llvm(self) -> Any:
        element = ir.DoubleType() if self.is_float else ir.IntType(getattr(self.dtype, "bitwidth", 1))
        return ir.VectorType(element, self.count)


register_model(LanesType)(lambda manager, lanes: models.PrimitiveModel(manager, lanes, lanes.llvm))


def _spread(context: Any, builder: Any, value: Any, given: Any, lanes: LanesType) -> Any:
    """Emit a value as lanes: itself if it is, else a copy in each."""
    if isinstance(given, LanesType):
        return value
    number = context.cast(builder, value, given, lanes.dtype)
    first = builder.insert_element(lanes.llvm(ir.Undefined), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), lanes.count)(None))


def _common(*operands: Any) -> LanesType | None:
    found = {operand for operand in operands if isinstance(operand, LanesType)}
    return found.pop() if len(found) == 1 else None


def _define(functions: list[Any], arity: int, emit: Operation, gives_mask: bool = False) -> None:
    """Give lanes an operator. `emit` takes the builder, the lanes' type and the operands."""

    def typer(*operands: Any) -> Any:
        lanes = _common(*operands)
        return lanes and (LanesType(types.boolean, lanes.count) if gives_mask else lanes, *operands)

    def lower(context: Any, builder: Any, call: Any, args: Any) -> Any:
        lanes = _common(*call.args)
        assert lanes
        operands = (_spread(context, builder, arg, given, lanes) for arg, given in zip(args, call.args, strict=True))
        return emit(builder, lanes, *operands)

    mixed = [(LanesType, LanesType), (LanesType, types.Number), (types.Number, LanesType), (LanesType, types.Boolean)]
    for function in functions:
        declare(function, typer)
        for pattern in mixed if arity == 2 else [(LanesType,)]:
            lower_builtin(function, *pattern)(lower)


def _instruction(name: str) -> Operation:
    return lambda builder, lanes, *operands: getattr(builder, "f" * lanes.is_float + name)(*operands)


def _comparison(symbol: str) -> Operation:
    return lambda builder, lanes, a, b: (builder.icmp_signed if lanes.signed else builder.icmp_unsigned)(symbol, a, b)


def _llvm(builder: Any, name: str, result: Any, *operands: Any) -> Any:
    """Call one of LLVM's own functions, in its form for the first operand's type."""
    vector = operands[0].type
    kind = ir.FunctionType(result, [operand.type for operand in operands])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{vector.count}{vector.element}")
    return builder.call(function, operands)


def _late(builder: Any, name: str, result: Any, *operands: Any) -> Any:
    """Like `_llvm`, but neither Numba's native compiler nor the optimiser knows what is called."""
    vector = operands[0].type
    kind = ir.FunctionType(result, [operand.type for operand in operands])
    function = cgutils.get_or_insert_function(
        builder.module, kind, f"{LATE}llvm.{name}.v{vector.count}{vector.element}"
    )
    for attribute in ("readnone", "nounwind"):
        function.attributes.add(attribute)
    binding.add_symbol(function.name, 1)  # Numba links its native code, which this process never runs
    return builder.call(function, operands)


for _name in ("add", "sub", "mul", "and_", "or_", "xor"):
    _define([getattr(operator, _name), getattr(operator, "i" + _name.rstrip("_"))], 2, _instruction(_name))
for _name, _symbol in {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}.items():
    _define([getattr(operator, _name)], 2, _comparison(_symbol), gives_mask=True)
_define([operator.lshift], 2, _instruction("shl"))
_define([operator.rshift], 2, lambda builder, lanes, a, b: (builder.ashr if lanes.signed else builder.lshr)(a, b))
_define([operator.invert], 1, lambda builder, lanes, a: builder.xor(a, a.type([a.type.element(-1)] * lanes.count)))
_define([operator.neg], 1, lambda builder, _, a: builder.sub(a.type(None), a))
_define([abs], 1, lambda builder, _, a: _llvm(builder, "abs", a.type, a, cgutils.false_bit))


def _operation(typer: Operation) -> Operation:
    """Make a kernel function from one that takes its arguments' types and gives a signature and an emitter."""
    operation: Operation = intrinsic(typer)
    return operation


def loader(count: int) -> Operation:
    """Make `load(array, index)`, which reads `count` elements."""

    def load(_: Any, array: Any, index: Any) -> Any:
        lanes = LanesType(array.dtype, count)

        def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
            return builder.load(address(context, builder, array, args[0], args[1], count), align=1, typ=lanes.llvm)

        return lanes(array, types.int64), emit

    return _operation(load)


@_operation
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    assert lanes.dtype == array.dtype

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        target = address(context, builder, array, args[0], args[1], lanes.count)
        builder.store(args[2], builder.bitcast(target, lanes.llvm.as_pointer()), align=1)

    return types.none(array, types.int64, lanes), emit


@_operation
def where(_: Any, mask: Any, yes: Any, no: Any) -> Any:
    """Choose lane by lane. Two plain numbers give bytes."""
    lanes = _common(yes, no) or LanesType(types.uint8, mask.count)

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        choices = _spread(context, builder, args[1], yes, lanes), _spread(context, builder, args[2], no, lanes)
        return builder.select(args[0], *choices)

    return lanes(mask, yes, no), emit


def _extreme(name: str) -> Operation:
    def choose(_: Any, lanes: Any, other: Any) -> Any:
        def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
            second = _spread(context, builder, args[1], other, lanes)
            # LLVM turns `minimum(bytes, 1)` into a comparison and a shift, which take a browser five times as long.
            return (_late if WEBASSEMBLY else _llvm)(
                builder, ("s" if lanes.signed else "u") + name, lanes.llvm, args[0], second
            )

        return lanes(lanes, other), emit

    return _operation(choose)


maximum, minimum = _extreme("max"), _extreme("min")


@_operation
def convert(_: Any, lanes: Any, dtype: Any) -> Any:
    """To another integer type, such as `np.int16`: widened by the sign it had, or cut."""
    result = LanesType(dtype.instance_type, lanes.count)

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        if result.llvm.element.width < lanes.llvm.element.width:
            return builder.trunc(args[0], result.llvm)
        return (builder.sext if lanes.signed else builder.zext)(args[0], result.llvm)

    return result(lanes, dtype), emit


@_operation
def bits(_: Any, mask: Any) -> Any:
    """A mask as a word, with the first lane in bit 0."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        word = ir.IntType(64)(0)
        if not WEBASSEMBLY:
            return builder.zext(builder.bitcast(args[0], ir.IntType(mask.count)), word.type)
        # For WebAssembly, LLVM 22 silently gets that cast wrong, so each register's instruction is named.
        filled = builder.sext(args[0], ir.VectorType(ir.IntType(8), mask.count))
        for first in range(0, mask.count, REGISTER):
            chosen = [min(lane, mask.count) for lane in range(first, first + REGISTER)]  # past the end, a zero
            part = builder.shuffle_vector(filled, filled.type(None), ir.VectorType(ir.IntType(32), REGISTER)(chosen))
            found = builder.zext(_late(builder, "wasm.bitmask", ir.IntType(32), part), word.type)
            word = builder.or_(word, builder.shl(found, word.type(first)))
        return word

    return types.int64(mask), emit


@_operation
def total(_: Any, lanes: Any) -> Any:
    """The sum of the lanes, in their own width."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        reduced = _llvm(builder, "vector.reduce.add", lanes.llvm.element, args[0])
        return context.cast(builder, reduced, lanes.dtype, types.int64)

    return types.int64(lanes), emit


@_operation
def lane(_: Any, lanes: Any, index: Any) -> Any:
    return lanes.dtype(lanes, types.int64), lambda _, builder, __, args: builder.extract_element(*args)


@_operation
def popcounts(_: Any, lanes: Any) -> Any:
    return lanes(lanes), lambda _, builder, __, args: _llvm(builder, "ctpop", lanes.llvm, args[0])


@_operation
def popcount(_: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, args: builder.ctpop(args[0])


@_operation
def lowest_bit(_: Any, word: Any) -> Any:
    """The index of a word's lowest set bit, or 64."""
    return types.int64(types.int64), lambda _, builder, __, args: builder.cttz(args[0], cgutils.false_bit)
