"""The LLVM code that makes compiled entries the functions of a Python extension module, on a 32-bit machine.

Each function takes its arguments apart itself, through Python's stable C interface. Doing that in Python would cost
more than a small Step.
"""

from collections.abc import Mapping
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from driftbloom.compiler.flat import Flat
from driftbloom.compiler.prebuilt import MODULE

INITIALISER = f"PyInit_{MODULE}"

POINTER, INT, LONG_LONG, DOUBLE = ir.IntType(8).as_pointer(), ir.IntType(32), ir.IntType(64), ir.DoubleType()
NULL = POINTER(None)
METH_VARARGS, SIMPLE_BUFFER, CONSTANT_NONE = INT(1), INT(0), INT(0)
# `Py_buffer` starts with the data, its owner, its length in bytes and the size of an item.
BUFFER = ir.LiteralStructType([POINTER, POINTER, INT, INT, ir.ArrayType(INT, 7)])


def extension(compiled: Mapping[str, Any]) -> ir.Module:
    """From Numba's result for each name. The kernels themselves are only declared."""
    module = ir.Module(MODULE)
    methods = [
        [_text(module, name), Wrapper(module, name, result).function.bitcast(POINTER), METH_VARARGS, NULL]
        for name, result in compiled.items()
    ]
    rows = [ir.Constant.literal_struct(method) for method in [*methods, [NULL, NULL, INT(0), NULL]]]
    table = _variable(module, ir.Constant.literal_array(rows))
    # `PyModuleDef`: a head that Python fills in, the name, no docstring or state, the methods, and no slots or hooks.
    fields = [ir.ArrayType(INT, 5)(None), _text(module, MODULE), NULL, INT(0), table, NULL, NULL, NULL, NULL]
    builder = ir.IRBuilder(ir.Function(module, ir.FunctionType(POINTER, []), INITIALISER).append_basic_block())
    builder.ret(_call(builder, "PyModuleDef_Init", POINTER, _variable(module, ir.Constant.literal_struct(fields))))
    return module


class Wrapper:
    """Emits the function that Python calls for one entry."""

    def __init__(self, module: ir.Module, name: str, result: Any) -> None:
        self.function = ir.Function(module, ir.FunctionType(POINTER, [POINTER, POINTER]), name)
        self._name, self._context = name, result.target_context
        self._builder = builder = ir.IRBuilder(self.function.append_basic_block())
        self._buffer = builder.alloca(BUFFER)
        kinds, returned = result.signature.args, result.signature.return_type
        arguments = self._items(kinds, self.function.args[1])
        self._return_if(cgutils.is_not_null(builder, _call(builder, "PyErr_Occurred", POINTER)))
        kernel = self._context.declare_function(module, result.fndesc)
        status, value = self._context.call_conv.call_function(builder, kernel, returned, kinds, arguments)
        self._return_if(status.is_error, "failed")
        builder.ret(self._boxed(returned, value))

    def _items(self, kinds: Any, source: Any) -> list[Any]:
        values = []
        for index, kind in enumerate(kinds):
            item = _call(self._builder, "PyTuple_GetItem", POINTER, source, INT(index))
            self._return_if(cgutils.is_null(self._builder, item))
            values.append(self._unboxed(kind, item))
        return values

    def _unboxed(self, kind: Any, source: Any) -> Any:
        builder, context = self._builder, self._context
        if isinstance(kind, Flat):
            return self._array(kind, source)
        if isinstance(kind, types.BaseTuple):
            return context.make_tuple(builder, kind, self._items(kind, source))
        if isinstance(kind, types.Boolean):
            return builder.icmp_signed(">", _call(builder, "PyObject_IsTrue", INT, source), INT(0))
        if isinstance(kind, types.Integer):
            number = _call(builder, "PyLong_AsUnsignedLongLongMask", LONG_LONG, source)
            return context.cast(builder, number, types.int64, kind)
        if isinstance(kind, types.Float):
            return context.cast(builder, _call(builder, "PyFloat_AsDouble", DOUBLE, source), types.float64, kind)
        raise TypeError(f"{self._name} takes {kind}, but an entry may take only numbers, arrays and tuples.")

    def _array(self, kind: Flat, source: Any) -> Any:
        builder, buffer = self._builder, self._builder.bitcast(self._buffer, POINTER)
        failed = _call(builder, "PyObject_GetBuffer", INT, source, buffer, SIMPLE_BUFFER)
        self._return_if(cgutils.is_not_null(builder, failed))
        fields = builder.load(self._buffer)
        data, _, length, item_size = (builder.extract_value(fields, index) for index in range(4))
        _call(builder, "PyBuffer_Release", ir.VoidType(), buffer)  # the caller still holds the array
        wanted = INT(self._context.get_abi_sizeof(self._context.get_data_type(kind.dtype)))
        self._return_if(builder.icmp_unsigned("!=", item_size, wanted), f"needs an array of {kind.dtype}")
        flat = self._context.make_helper(builder, kind)
        flat.data, flat.size = (
            builder.bitcast(data, flat.data.type),
            builder.zext(builder.udiv(length, wanted), LONG_LONG),
        )
        return flat._getvalue()

    def _boxed(self, kind: Any, value: Any) -> Any:
        builder, context = self._builder, self._context
        if kind == types.none:
            return _call(builder, "Py_GetConstant", POINTER, CONSTANT_NONE)
        if isinstance(kind, types.Boolean):
            return _call(builder, "PyBool_FromLong", POINTER, builder.zext(value, INT))
        if isinstance(kind, types.Integer):
            function = "PyLong_FromUnsignedLongLong" if kind == types.uint64 else "PyLong_FromLongLong"
            return _call(builder, function, POINTER, context.cast(builder, value, kind, types.int64))
        if isinstance(kind, types.Float):
            return _call(builder, "PyFloat_FromDouble", POINTER, context.cast(builder, value, kind, types.float64))
        if isinstance(kind, types.BaseTuple):
            boxed = _call(builder, "PyTuple_New", POINTER, INT(len(kind)))
            for index, part in enumerate(kind):
                item = self._boxed(part, builder.extract_value(value, index))
                _call(builder, "PyTuple_SetItem", INT, boxed, INT(index), item)
            return boxed
        raise TypeError(f"{self._name} returns {kind}, but an entry may return only numbers, tuples or None.")

    def _return_if(self, failed: Any, complaint: str | None = None) -> None:
        """Without a complaint, Python has set the exception already."""
        builder, module = self._builder, self._builder.module
        with builder.if_then(failed, likely=False):
            if complaint:
                kind = module.globals.get("PyExc_TypeError") or ir.GlobalVariable(module, POINTER, "PyExc_TypeError")
                message = _text(module, f"The kernel {self._name} {complaint}.")
                _call(builder, "PyErr_SetString", ir.VoidType(), builder.load(kind), message)
            builder.ret(NULL)


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _variable(module: ir.Module, value: Any) -> Any:
    variable = ir.GlobalVariable(module, value.type, module.get_unique_name("data"))
    variable.initializer = value
    return variable.bitcast(POINTER)


def _text(module: ir.Module, text: str) -> Any:
    return _variable(module, cgutils.make_bytearray(text.encode() + b"\0"))
