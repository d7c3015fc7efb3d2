"""Instructions that Numba does not offer. Only compiled code can call them."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

LANES = 8
"""Bit sets are padded to a multiple of this many words, which is one 512-bit register."""

BLOCK = 32
"""How many words `disjoint_words` tests at once."""

_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, LANES)
_MEMBERS = ("meminfo", "parent", "nitems", "itemsize", "data", "shape", "strides")


def _intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], extending.intrinsic(definition))


def array_at(
    context: Any, builder: Any, kind: Any, data: Any, shape: list[Any], meminfo: Any = None
) -> Any:
    """Emit a contiguous array over existing memory."""
    itemsize = getattr(kind.dtype, "bitwidth", 8) // 8
    array = context.get_value_type(kind)(None)
    if meminfo is not None:
        array = builder.insert_value(array, meminfo, _MEMBERS.index("meminfo"))
    array = builder.insert_value(array, _WORD(itemsize), _MEMBERS.index("itemsize"))
    array = builder.insert_value(array, data, _MEMBERS.index("data"))
    stride, cells = _WORD(itemsize), None
    for axis, extent in reversed(list(enumerate(shape))):
        array = builder.insert_value(array, extent, [_MEMBERS.index("shape"), axis])
        array = builder.insert_value(array, stride, [_MEMBERS.index("strides"), axis])
        cells = extent if cells is None else builder.mul(cells, extent)
        stride = builder.mul(stride, extent) if axis else stride
    return builder.insert_value(array, cells, _MEMBERS.index("nitems"))


def member_of(builder: Any, array: Any, name: str) -> Any:
    """Emit the reading of one member of an array's descriptor."""
    return builder.extract_value(array, _MEMBERS.index(name))


@_intrinsic
def shaped(_: Any, buffer: Any, shape: Any) -> Any:
    """The start of a contiguous array, seen with this shape. Nothing is checked."""
    kind = types.Array(buffer.dtype, len(shape), "C")

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        source = context.make_array(buffer)(context, builder, arguments[0])
        extents = cgutils.unpack_tuple(builder, arguments[1])
        result = array_at(context, builder, kind, source.data, extents, source.meminfo)
        if context.enable_nrt:
            context.nrt.incref(builder, kind, result)
        return result

    return kind(buffer, types.UniTuple(types.int64, len(shape))), emit


@_intrinsic
def call(_: Any, address: Any, values: Any) -> Any:
    """Call the compiled function at an address with a tuple of arguments. NaN if it raises.

    This is Numba's own convention, which returns a status. A C callback would swallow the
    exception and return 0.0, which beats every log-likelihood.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kinds, convention = tuple(values), context.call_conv
        prototype = convention.get_function_type(types.float64, kinds)
        function = builder.inttoptr(arguments[0], prototype.as_pointer())
        unpacked = cgutils.unpack_tuple(builder, arguments[1])
        status, value = convention.call_function(builder, function, types.float64, kinds, unpacked)
        return builder.select(status.is_error, value.type(float("nan")), value)

    return types.float64(types.int64, values), emit


@_intrinsic
def fence(_: Any) -> Any:
    """No read or write moves across this, so a loop that has it sees what other threads write."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.fence("seq_cst")
        return context.get_dummy_value()

    return types.none(), emit


@_intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    """The index of the lowest bit that is set in a word that is not zero."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.true_bit)

    return types.int64(types.int64), emit


@_intrinsic
def disjoint_words(_: Any, words: Any, start: Any, bits: Any) -> Any:
    """A bit for each of the BLOCK words from `start` that has none of these bits.

    Numba turns off the vectoriser that would make a few instructions of this.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        block, lane = ir.VectorType(_WORD, BLOCK), ir.IntType(32)
        first = builder.gep(
            context.make_array(words)(context, builder, arguments[0]).data, [arguments[1]]
        )
        loaded = builder.load(builder.bitcast(first, block.as_pointer()), align=8)
        single = builder.insert_element(block(None), arguments[2], lane(0))
        spread = builder.shuffle_vector(single, single, ir.VectorType(lane, BLOCK)([0] * BLOCK))
        disjoint = builder.icmp_unsigned("==", builder.and_(loaded, spread), block(None))
        return builder.zext(builder.bitcast(disjoint, ir.IntType(BLOCK)), _WORD)

    return types.int64(words, types.int64, types.int64), emit


@_intrinsic
def count_common(_: Any, first: Any, second: Any) -> Any:
    """How many bits two padded bit sets share.

    Left to itself, LLVM unrolls this so far that a few thousand rows run in the scalar remainder.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def declare(name: str, result: Any) -> Any:
            prototype = ir.FunctionType(result, [_VECTOR])
            return cgutils.get_or_insert_function(builder.module, prototype, f"{name}.v{LANES}i64")

        sets = [
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args, arguments, strict=True)
        ]
        total = cgutils.alloca_once_value(builder, _VECTOR(None))
        with cgutils.for_range_slice(builder, _WORD(0), sets[0].nitems, _WORD(LANES)) as (word, _):
            starts = [builder.gep(bits.data, [word]) for bits in sets]
            left, right = (
                builder.load(builder.bitcast(start, _VECTOR.as_pointer()), align=8)
                for start in starts
            )
            ones = builder.call(declare("llvm.ctpop", _VECTOR), [builder.and_(left, right)])
            builder.store(builder.add(builder.load(total), ones), total)
        return builder.call(declare("llvm.vector.reduce.add", _WORD), [builder.load(total)])

    return types.int64(first, second), emit
