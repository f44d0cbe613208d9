"""How kernels see a one-dimensional array: a pointer and a length.

Next to Numba's own arrays this compiles faster, counts no references and does not test for negative indices,
which `NUMBA_BOUNDSCHECK=1` reports as errors. Every integer that is read becomes an int64, so signed and unsigned
values never mix into floats.
"""

import operator
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import NativeValue, lower_builtin, models, register_model, unbox


class Flat(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        self.value_type = types.int64 if isinstance(dtype, types.Integer) else dtype
        super().__init__(f"Flat({dtype})")


register_model(Flat)(
    lambda manager, flat: models.StructModel(
        manager, flat, [("data", types.CPointer(flat.dtype)), ("size", types.intp)]
    )
)


def address(context: Any, builder: Any, flat: Flat, value: Any, index: Any, count: int = 1) -> Any:
    """Emit the address of `count` elements from an int64 index."""
    fields = context.make_helper(builder, flat, value)
    if context.enable_boundscheck:
        for element in (index, builder.add(index, index.type(count - 1))):
            with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", element, fields.size)):
                context.call_conv.return_user_exc(builder, IndexError, ("a kernel's index is out of bounds",))
    return builder.gep(fields.data, [index], inbounds=True)


def _unbox(flat: Flat, source: Any, c: Any) -> Any:
    array = c.context.make_array(types.Array(flat.dtype, 1, "C"))(c.context, c.builder)
    failed = c.pyapi.numba_array_adaptor(source, c.builder.bitcast(array._getpointer(), c.pyapi.voidptr))
    fields = c.context.make_helper(c.builder, flat)
    fields.data, fields.size = array.data, array.nitems
    return NativeValue(fields._getvalue(), is_error=cgutils.is_not_null(c.builder, failed))


def _get(context: Any, builder: Any, call: Any, args: Any) -> Any:
    flat = call.args[0]
    return context.cast(builder, builder.load(address(context, builder, flat, *args)), flat.dtype, flat.value_type)


def _set(context: Any, builder: Any, call: Any, args: Any) -> Any:
    flat = call.args[0]
    value = context.cast(builder, args[2], call.args[2], flat.dtype)
    builder.store(value, address(context, builder, flat, *args[:2]))
    return context.get_dummy_value()


def _length(context: Any, builder: Any, call: Any, args: Any) -> Any:
    return context.make_helper(builder, call.args[0], args[0]).size


def declare(function: Any, typer: Any) -> None:
    """Teach Numba a new use of a function. `typer` gives the result's type and then the arguments', or None."""

    def generic(_: Any, args: Any, __: Any) -> Any:
        found = typer(*map(types.unliteral, args))
        return found and signature(*found)

    infer_global(function)(type("Template", (AbstractTemplate,), {"key": function, "generic": generic}))


unbox(Flat)(_unbox)
declare(operator.getitem, lambda flat, _: (flat.value_type, flat, types.int64) if isinstance(flat, Flat) else None)
declare(operator.setitem, lambda flat, _, to: (types.none, flat, types.int64, to) if isinstance(flat, Flat) else None)
declare(len, lambda flat: (types.intp, flat) if isinstance(flat, Flat) else None)
lower_builtin(operator.getitem, Flat, types.int64)(_get)
lower_builtin(operator.setitem, Flat, types.int64, types.Any)(_set)
lower_builtin(len, Flat)(_length)
