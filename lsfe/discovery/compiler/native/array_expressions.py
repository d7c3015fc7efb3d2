"""An elementwise expression of vectors and matrices, as one plain loop.

Numba compiles each such expression as a function of its own, and calls that from general loops
which work out the broadcasting anew for every cell. The operations on numbers here are Numba's.
"""

import operator
from collections.abc import Iterator
from functools import reduce
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core import callconv, cgutils
from numba.core import ir as numba_ir
from numba.np import arrayobj

from lsfe.discovery.compiler.native.intrinsics import array_at, member_of

_WORD = ir.IntType(64)
_NUMBER = types.Integer | types.Float | types.Boolean
_ALIGNMENT = 32


class _Operand(NamedTuple):
    """A contiguous array, seen as a matrix."""

    kind: Any
    data: Any
    height: Any
    width: Any


def is_plain(lowerer: Any, expression: Any) -> bool:
    """Whether it holds only numbers, contiguous vectors and matrices, and no awkward power."""
    kinds = [expression.ty, *(lowerer.typeof(each.name) for each in expression.list_vars())]
    return all(map(_is_plain_type, kinds)) and all(map(_is_plain_node, _nodes(expression.expr)))


def lower_plainly(lowerer: Any, expression: Any) -> Any:
    """Emit a new array that holds the expression's values."""
    builder, kind = lowerer.builder, expression.ty
    names = dict.fromkeys(each.name for each in expression.list_vars())
    arrays = {n: _operand(lowerer, n) for n in names if isinstance(lowerer.typeof(n), types.Array)}
    height = _broadcast(lowerer, [each.height for each in arrays.values()])
    width = _broadcast(lowerer, [each.width for each in arrays.values()])
    cells, stored = builder.mul(height, width), lowerer.context.get_data_type(kind.dtype)
    size = builder.mul(cells, _WORD(lowerer.context.get_abi_sizeof(stored)))
    owner = lowerer.context.nrt.meminfo_alloc_aligned(builder, size, _ALIGNMENT)
    data = builder.bitcast(lowerer.context.nrt.meminfo_data(builder, owner), stored.as_pointer())
    context = lowerer.context.subtarget()
    context.error_model = callconv.create_error_model("numpy", context)

    def fill(place: Any, places: list[Any]) -> None:
        known = {n: (lowerer.loadvar(n), lowerer.typeof(n)) for n in names if n not in arrays}
        for (name, array), own in zip(arrays.items(), places, strict=True):
            cell = arrayobj.load_item(context, builder, array.kind, builder.gep(array.data, [own]))
            known[name] = cell, array.kind.dtype
        value = context.cast(builder, *_value(context, builder, expression.expr, known), kind.dtype)
        arrayobj.store_item(context, builder, kind, value, builder.gep(data, [place]))

    def fill_at_once() -> None:
        with cgutils.for_range(builder, cells) as loop:
            fill(loop.index, [loop.index] * len(arrays))

    if len(arrays) == 1:
        fill_at_once()
    else:
        sizes = [builder.mul(each.height, each.width) for each in arrays.values()]
        are_whole = [builder.icmp_signed("==", each, cells) for each in sizes]
        with builder.if_else(reduce(builder.and_, are_whole)) as (whole, broadcast):
            with whole:
                fill_at_once()
            with broadcast:
                _fill_by_lines(builder, list(arrays.values()), height, width, fill)
    return array_at(context, builder, kind, data, [height, width][-kind.ndim :], owner)


def _fill_by_lines(
    builder: Any, arrays: list[_Operand], height: Any, width: Any, fill: Any
) -> None:
    """A table is mostly taller than wide, so the inner loop goes down a column."""
    downs = [builder.select(_is_one(builder, a.height), _WORD(0), a.width) for a in arrays]
    with cgutils.for_range(builder, width) as column:
        tops = [builder.select(_is_one(builder, a.width), _WORD(0), column.index) for a in arrays]
        with cgutils.for_range(builder, height) as row:

            def place(top: Any, down: Any) -> Any:
                return builder.add(top, builder.mul(row.index, down))

            fill(place(column.index, width), list(map(place, tops, downs)))
            last = builder.block
    _keep_scalar(last.terminator)


def _keep_scalar(branch: Any) -> None:
    """Vectors would gain nothing in the loop that this branch closes, and take long to compile."""
    module = branch.module
    option = module.add_metadata(["llvm.loop.vectorize.width", ir.IntType(32)(1)])
    loop = ir.MDValue(module, [], name=str(len(module.metadata)))
    loop.operands = (loop, option)
    branch.set_metadata("llvm.loop", loop)


def _is_one(builder: Any, extent: Any) -> Any:
    return builder.icmp_signed("==", extent, _WORD(1))


def _operand(lowerer: Any, name: str) -> _Operand:
    builder, array = lowerer.builder, lowerer.loadvar(name)
    shape = [_WORD(1), *cgutils.unpack_tuple(builder, member_of(builder, array, "shape"))]
    return _Operand(lowerer.typeof(name), member_of(builder, array, "data"), *shape[-2:])


def _broadcast(lowerer: Any, extents: list[Any]) -> Any:
    builder, (common, *others) = lowerer.builder, extents
    for extent in others:
        common = builder.select(_is_one(builder, common), extent, common)
        fits = builder.or_(_is_one(builder, extent), builder.icmp_signed("==", extent, common))
        with cgutils.if_unlikely(builder, builder.not_(fits)):
            lowerer.return_exception(ValueError, ("the shapes do not broadcast",), lowerer.loc)
    return common


def _value(
    context: Any, builder: Any, node: Any, known: dict[str, tuple[Any, Any]]
) -> tuple[Any, Any]:
    """Emit one cell's value, and return it with its type."""
    typing = context.typing_context
    if isinstance(node, numba_ir.Var):
        return known[node.name]
    if isinstance(node, numba_ir.Const):
        kind = typing.resolve_value_type(node.value)
        return context.get_constant_generic(builder, kind, node.value), kind
    operation, operands = node
    values = [_value(context, builder, each, known) for each in operands]
    if _is_square(node):
        operation, values = operator.mul, values[:1] * 2
    function = typing.resolve_value_type(operation)
    kinds = tuple(types.unliteral(kind) for _, kind in values)
    signature = typing.resolve_function_type(function, kinds, {})
    cast = [
        context.cast(builder, *value, wanted)
        for value, wanted in zip(values, signature.args, strict=True)
    ]
    return context.get_function(function, signature)(builder, cast), signature.return_type


def _nodes(node: Any) -> Iterator[Any]:
    yield node
    for operand in node[1] if isinstance(node, tuple) else ():
        yield from _nodes(operand)


def _is_plain_type(kind: Any) -> bool:
    if type(kind) is types.Array:
        return kind.layout == "C" and kind.ndim in (1, 2) and isinstance(kind.dtype, _NUMBER)
    return isinstance(kind, _NUMBER)


def _is_plain_node(node: Any) -> bool:
    """Numba has ways of its own with the other whole powers."""
    match node:
        case numba_ir.Const(value=value):
            return isinstance(value, int | float)
        case (operator.pow, [_, numba_ir.Const(value=int())]):
            return _is_square(node)
    return True


def _is_square(node: Any) -> bool:
    match node:
        case (operator.pow, [_, numba_ir.Const(value=int(2))]):
            return True
    return False
