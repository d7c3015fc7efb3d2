"""Numba's pipeline with less to do: a brief form of indexing, and fewer passes for the kernels.

Numba spells one indexed read in some forty LLVM instructions, which it must then print, parse and
optimise away. The forms here mean the same in a quarter of that.
"""

import operator
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, compiler, lowering, typed_passes, untyped_passes
from numba.core.compiler_machinery import register_pass
from numba.np import arrayobj

from lsfe.discovery.compiler.native.array_expressions import is_plain, lower_plainly
from lsfe.discovery.compiler.native.assembly import is_lending, is_routine
from lsfe.discovery.compiler.native.cache import ContentCache, digest_of
from lsfe.discovery.compiler.native.intrinsics import array_at, member_of

_WORD = ir.IntType(64)
# For closures, comprehensions, array expressions, literals and inlining, which kernels do without.
_NEEDLESS_IN_KERNELS = (
    untyped_passes.WithLifting,
    untyped_passes.InlineClosureLikes,
    untyped_passes.RewriteSemanticConstants,
    untyped_passes.DeadBranchPrune,
    untyped_passes.MakeFunctionToJitFunction,
    untyped_passes.InlineInlinables,
    untyped_passes.FindLiterallyCalls,
    untyped_passes.LiteralUnroll,
    untyped_passes.LiteralPropagationSubPipelinePass,
    typed_passes.InlineOverloads,
    typed_passes.NopythonRewrites,
    # These let a variable change its type.
    untyped_passes.ReconstructSSA,
    typed_passes.PreLowerStripPhis,
)


class _BriefLower(lowering.Lower):
    def lower_getitem(self, resty: Any, expr: Any, value: Any, index: Any, signature: Any) -> Any:
        if not self._is_plain(value, index) or resty != signature.return_type:
            return super().lower_getitem(resty, expr, value, index, signature)
        pointer, shape = self._address(value, index)
        if not shape:
            return arrayobj.load_item(self.context, self.builder, self.typeof(value.name), pointer)
        owner = member_of(self.builder, self.loadvar(value.name), "meminfo")
        row = array_at(self.context, self.builder, resty, pointer, shape, owner)
        self.incref(resty, row)
        return row

    def lower_setitem(self, target: Any, index: Any, value: Any, signature: Any) -> Any:
        kind, given = self.typeof(target.name), self.typeof(value.name)
        is_cell = self._is_plain(target, index) and len(self._kinds(index)) == kind.ndim
        if not (is_cell and isinstance(given, types.Number | types.Boolean)):
            return super().lower_setitem(target, index, value, signature)
        number = self.context.cast(self.builder, self.loadvar(value.name), given, kind.dtype)
        pointer, _ = self._address(target, index)
        return arrayobj.store_item(self.context, self.builder, kind, number, pointer)

    def lower_expr(self, resty: Any, expr: Any) -> Any:
        if expr.op == "arrayexpr" and is_plain(self, expr):
            return self.context.cast(self.builder, lower_plainly(self, expr), expr.ty, resty)
        return super().lower_expr(resty, expr)

    def lower_binop(self, resty: Any, expr: Any, op: Any) -> Any:
        """For a square, Numba would compile its loop for any whole power."""
        kind, power = self.typeof(expr.lhs.name), self.typeof(expr.rhs.name)
        if op is operator.pow and kind == resty == types.float64 and power == types.literal(2):
            base = self.loadvar(expr.lhs.name)
            return self.builder.fmul(base, base)
        return super().lower_binop(resty, expr, op)

    def delvar(self, name: str) -> None:
        """Deleting only gives up a reference."""
        model = self.context.data_model_manager[self.typeof(name)]
        if self.context.enable_nrt and model.contains_nrt_meminfo():
            super().delvar(name)

    def _kinds(self, index: Any) -> list[Any]:
        kind = self.typeof(index.name)
        return list(kind.types) if isinstance(kind, types.BaseTuple) else [kind]

    def _is_plain(self, array: Any, index: Any) -> bool:
        """Whether whole numbers index a contiguous array of numbers."""
        kind, kinds = self.typeof(array.name), self._kinds(index)
        return (
            type(kind) is types.Array
            and kind.layout == "C"
            and isinstance(kind.dtype, types.Number | types.Boolean)
            and 0 < len(kinds) <= kind.ndim
            and all(isinstance(each, types.Integer) for each in kinds)
        )

    def _address(self, array: Any, index: Any) -> tuple[Any, list[Any]]:
        """Where the indexed part begins, and its shape."""
        builder, value, places = self.builder, self.loadvar(array.name), self.loadvar(index.name)
        shape = cgutils.unpack_tuple(builder, member_of(builder, value, "shape"))
        kinds, offset = self._kinds(index), None
        is_tuple = isinstance(self.typeof(index.name), types.BaseTuple)
        for axis, kind in enumerate(kinds):
            place = builder.extract_value(places, axis) if is_tuple else places
            place, extent = self.context.cast(builder, place, kind, types.int64), shape[axis]
            if kind.signed:
                is_negative = builder.icmp_signed("<", place, _WORD(0))
                place = builder.select(is_negative, builder.add(place, extent), place)
            if self.context.enable_boundscheck:
                with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", place, extent)):
                    self.return_exception(IndexError, ("index is out of bounds",), self.loc)
            offset = place if offset is None else builder.add(builder.mul(offset, extent), place)
        for extent in shape[len(kinds) :]:
            offset = builder.mul(offset, extent)
        return builder.gep(member_of(builder, value, "data"), [offset]), shape[len(kinds) :]


@register_pass(mutates_CFG=True, analysis_only=False)
class _BriefLowering(typed_passes.NativeLowering):
    _name = "lsfe_brief_lowering"

    def run_pass(self, state: Any) -> Any:
        if is_routine(state.func_id.func_qualname):
            # Other processes look for it by its symbol, so that must not count earlier functions.
            state.func_id.unique_id = 0
        return super().run_pass(state)

    @property
    def lowering_class(self) -> Any:
        return _BriefLower


def _with_room_for_frames(function: Callable[..., Any], *arguments: Any) -> Any:
    """Python maps memory for its frames 16 KB at a time, and unmaps it on the way back.

    The compiler's calls cross such a border 10,000 times a second, which is a tenth of its time.
    This function's frame is so large that it gets a megabyte, and leaves half to its callees.
    """
    return function(*arguments)


_with_room_for_frames.__code__ = _with_room_for_frames.__code__.replace(co_stacksize=2**16)


class ScorePipeline(compiler.CompilerBase):
    """For any code that Numba takes."""

    skipped: tuple[Any, ...] = ()

    def compile_extra(self, func: Any) -> Any:
        """A routine to be lent is kept on disk, since every worker of every run wants it."""
        compile_anew = partial(_with_room_for_frames, super().compile_extra)
        if not (is_routine(func.__qualname__) and is_lending()):
            return compile_anew(func)
        state: Any = self.state
        files = sorted(Path(func.__code__.co_filename).parent.glob("*.py"))
        content = repr(([digest_of(path) for path in files], state.flags.get_mangle_string()))
        cache = ContentCache(func.__qualname__, lambda: content)
        if result := cache.load_overload(state.args, state.targetctx):
            state.targetctx.insert_user_function(
                result.entry_point, result.fndesc, [result.library]
            )
        else:
            cache.save_overload(state.args, result := compile_anew(func))
        return result

    def define_pipelines(self) -> list[Any]:
        manager = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        manager.passes = [
            (_BriefLowering if each is typed_passes.NativeLowering else each, description)
            for each, description in manager.passes
            if each not in self.skipped
        ]
        manager.finalize()
        return [manager]


class KernelPipeline(ScorePipeline):
    """For plain loops over numbers, where a variable keeps one type.

    A variable that is given a global whole number can hold no other: write `int(NAME)` for that.
    """

    skipped = _NEEDLESS_IN_KERNELS
