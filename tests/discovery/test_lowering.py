"""The brief forms of indexing and of array expressions, beside NumPy."""

import itertools

import numba
import numpy as np
import pytest

from lsfe.discovery.compiler.native.lowering import ScorePipeline


def shuffle_about(cube, first, second, third):
    plane = cube[first]
    line = cube[first, second]
    cube[first, second, third] = plane[second, np.uint64(0)] + line[-1] + 0.5
    plane[0][third] = cube[np.int8(first), 0, 0] > 7
    return plane, line, line.strides, plane.size


@pytest.mark.parametrize("dtype", [np.float64, np.uint16])
def test_cells_and_rows_are_numpys_and_so_are_the_bounds(dtype):
    compiled = numba.njit(boundscheck=True, pipeline_class=ScorePipeline)(shuffle_about)
    for index in itertools.product(range(-3, 3), range(-4, 4), range(-5, 5)):
        ours, theirs = (np.arange(24, dtype=dtype).reshape(2, 3, 4) for _ in range(2))
        try:
            expected = shuffle_about(theirs, *index)
        except IndexError:
            with pytest.raises(IndexError):
                compiled(ours, *index)
        else:
            np.testing.assert_equal((*compiled(ours, *index), ours), (*expected, theirs))


def mingle(a, b, c, weight):
    return (
        a / b - weight * c**2,
        np.maximum(a, 1.0) * (b > c) + -c,
        (a >= b) & ~(c == 0),
        c // 2 + 1,
        np.sqrt(a) ** weight + c**3,
        weight**2,
    )


@pytest.mark.parametrize("dimensions", [(2, 2, 2), (2, 1, 1), (1, 1, 2)])
def test_array_expressions_are_numpys_and_so_is_their_broadcasting(dimensions):
    compiled = numba.njit(pipeline_class=ScorePipeline)(mingle)
    random, refused = np.random.default_rng(0), 0
    for _ in range(300):
        sides = random.choice([0, 2, 3, 37], 2)
        shapes = [[random.choice([n, n, n, n, 1, 1, 2]) for n in sides[-d:]] for d in dimensions]
        a, b, c = (random.integers(4, size=shape) for shape in shapes)
        arguments = a.astype(float), b.astype(float), c, 1.5
        try:
            with np.errstate(all="ignore"):
                expected = mingle(*arguments)
        except ValueError:
            refused += 1
            with pytest.raises(ValueError, match="broadcast"):
                compiled(*arguments)
        else:
            for ours, theirs in zip(compiled(*arguments), expected, strict=True):
                np.testing.assert_allclose(ours, theirs, rtol=1e-14, strict=True)
    assert 0 < refused < 150
