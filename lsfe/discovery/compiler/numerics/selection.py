"""Selecting the cells of a matrix by a mask, as in `counts[counts > 0]`, which Numba lacks."""

import ast
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

from lsfe.discovery.compiler.native.lowering import ScorePipeline


def selected(values: Any, mask: Any) -> Any:
    return values[mask]


_OPTIONS: Any = {"pipeline_class": ScorePipeline}


@overload(selected, jit_options=_OPTIONS)
def _choose(values: Any, mask: Any) -> Any:
    def selected_of_array(values: Any, mask: Any) -> Any:
        if values.shape != mask.shape:
            raise IndexError("the mask has another shape")
        result, count = np.empty(values.size, values.dtype), 0
        for row in range(values.shape[0]):
            for column in range(values.shape[1]):
                result[count] = values[row, column]
                count += mask[row, column]
        return result[:count]

    matrices = all(isinstance(each, types.Array) and each.ndim == 2 for each in (values, mask))
    return selected_of_array if matrices and mask.dtype == types.boolean else selected


def is_mask(node: ast.expr, names: set[str]) -> bool:
    """Whether an expression is made of comparisons, or of `names` that hold them."""
    match node:
        case ast.UnaryOp(ast.Invert(), operand) | ast.BinOp(operand, ast.BitAnd() | ast.BitOr()):
            return is_mask(operand, names)
        case ast.Name(name):
            return name in names
    return isinstance(node, ast.Compare)
