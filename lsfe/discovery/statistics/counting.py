"""A discrete family's table of counts: by bit sets while it is small, and by rows otherwise.

Both ways keep what they built for all parents but the last. A search that tries one candidate
after another as the last parent therefore pays for the others once.
"""

import numpy as np

from lsfe.discovery.compiler.native.compilation import Callback, helper
from lsfe.discovery.compiler.native.intrinsics import LANES, count_common
from lsfe.discovery.compiler.native.structure import (
    Flags,
    Indices,
    IntegerMatrix,
    Integers,
    Structure,
)
from lsfe.discovery.statistics.family import Family
from lsfe.discovery.statistics.levels import aligned_bit_sets, levels_of
from lsfe.discovery.statistics.partition import Partition, new_partition, split_by
from lsfe.discovery.statistics.table import Statistics

_MAX_MASKS = 512


class Counter(Structure):
    """Scratch space for counting.

    `masks[starts[d] : starts[d + 1]]` hold the rows of each cell in the table of `masked[: d + 1]`,
    which is the child and then d parents; `sizes` counts them. The child varies fastest.
    The last family's `tallies` cover `span` configurations; if it was counted `by_rows`, `cells`
    has each row's. Only the first `count` of `parents` were counted: one level splits no rows.
    `building_price` weighs the work that depends on what was counted before.
    """

    partition: Partition
    bits: IntegerMatrix
    first_bits: Integers
    masks: IntegerMatrix
    sizes: Integers
    masked: Integers
    starts: Integers
    cells: Indices
    tallies: Indices
    parents: Integers
    building_price: float
    count: int = 0
    mask_depth: int = 0
    span: int = 0
    by_rows: int = 0


def max_cells(statistics: Statistics) -> int:
    """The largest table that a score is shown. A family that might need more is not allowed."""
    rows = statistics.rows
    return min(rows * int(statistics.levels.sizes.max()), max(2**20, 16 * rows))


def new_workspace(statistics: Statistics, max_parents: int, kept: Flags | None) -> Counter:
    levels = statistics.levels
    if kept is not None:
        levels = levels_of(levels.codes.compress(kept, axis=1), levels.sizes)
    rows = levels.codes.shape[1]
    return Counter(
        partition=new_partition(levels, max_parents),
        bits=levels.bits,
        first_bits=levels.first_bits,
        masks=aligned_bit_sets(_MAX_MASKS, rows),
        sizes=np.empty(_MAX_MASKS, np.int64),
        masked=np.empty(max_parents + 1, np.int64),
        starts=np.zeros(max_parents + 2, np.int64),
        cells=np.empty(rows, np.uint32),
        tallies=np.empty(max(max_cells(statistics), _MAX_MASKS * 32), np.uint32),
        parents=np.empty(max_parents + 1, np.int64),
        # Aides share out the families of other tables, and must all meter one alike.
        building_price=float(statistics.dataset.kind == "discrete"),
    )


@Callback
def measure(counter: Counter, family: Family, slot: int) -> float:
    """Fill in the family's counts. Returns the work, or -1 if the table would be too large."""
    levels, count = counter.partition.levels, 0
    width = levels[family.child]
    configurations, masks, last_masks = 1.0, float(width), float(width)
    has_bits = counter.first_bits[family.child] >= 0
    for index in range(family.parent_count):
        parent = family.parents[index]
        # The last stays, so that the one before it is kept built.
        if levels[parent] == 1 and index + 1 < family.parent_count:
            continue
        has_bits &= counter.first_bits[parent] >= 0
        last_masks = configurations * width
        masks += last_masks if count else 0.0
        configurations *= levels[parent]
        counter.parents[count] = parent
        count += 1
    counter.count = count
    if min(configurations, family.rows) * width > len(family.table):
        return -1.0
    family.configurations, family.width = configurations, width
    intersections = configurations * width - last_masks
    work = float(intersections * (1.5 + 0.4 * counter.bits.shape[1] / LANES))
    counter.by_rows = not (has_bits and masks <= _MAX_MASKS and work <= 0.5 * family.rows)
    if counter.by_rows:
        work, span = _tally_rows(counter, family)
    else:
        work += counter.building_price * _tally_bits(counter, family)
        span = int(configurations)
    counter.span = span
    tallies, table, height = counter.tallies, family.table, 0
    for configuration in range(span):
        if height == family.rows:
            break
        # An empty line is written too, and then overwritten: a branch on it is seldom predicted.
        occurs = 0
        for level in range(width):
            tally = tallies[np.uint64(configuration * width + level)]
            table[np.uint64(height * width + level)] = tally
            occurs |= tally
        height += occurs != 0
    family.height = height
    return float(work + (span + 6.0 * height) * width)


@Callback
def count_levels(counter: Counter, family: Family, slot: int) -> float:
    family.heights[slot] = family.parent_count
    for place in range(family.parent_count):
        family.buffer[family.starts[slot] + place] = counter.partition.levels[family.parents[place]]
    return 0.0


@Callback
def list_parent_levels(counter: Counter, family: Family, slot: int) -> float:
    """Counting by rows leaves an example of each configuration, and by bit sets its digits."""
    partition, tallies, width = counter.partition, counter.tallies, family.width
    for row in range(family.rows if counter.by_rows else 0):
        tallies[counter.cells[row]] = row + 1
    place = family.starts[slot]
    for configuration in range(counter.span):
        example, digits = 0, configuration
        for level in range(width):
            example = max(example, tallies[configuration * width + level])
        for parent in family.parents[: family.parent_count if example else 0]:
            digits, digit = divmod(digits, partition.levels[parent])
            family.buffer[place] = (
                partition.codes[parent, example - 1] if counter.by_rows else digit
            )
            place += 1
    family.heights[slot], family.widths[slot] = family.height, family.parent_count
    return float(counter.by_rows * family.rows + 5 * family.height * family.parent_count)


@helper
def _tally_bits(counter: Counter, family: Family) -> float:
    count = counter.count
    depth = max(count, 1)
    work = _build_masks(counter, family, depth)
    start = counter.starts[depth - 1]
    cells = counter.starts[depth] - start
    last = counter.parents[count - 1] if count else family.child
    others = counter.partition.levels[last] - 1 if count else 0
    masks, bits, tallies = counter.masks, counter.bits, counter.tallies
    first = counter.first_bits[last]
    for cell in range(cells):
        left = counter.sizes[start + cell]
        for level in range(others):
            common = count_common(masks[start + cell], bits[first + level]) if left else 0
            tallies[level * cells + cell] = common
            left -= common
        tallies[others * cells + cell] = left
    return work


@helper
def _build_masks(counter: Counter, family: Family, depths: int) -> float:
    masks, bits, starts = counter.masks, counter.bits, counter.starts
    built = 0
    for depth in range(depths):
        node = counter.parents[depth - 1] if depth else family.child
        if depth < counter.mask_depth and counter.masked[depth] == node:
            continue
        target = starts[depth]
        for level in range(counter.partition.levels[node]):
            rows = bits[counter.first_bits[node] + level]
            for cell in range(starts[depth - 1] if depth else -1, starts[depth]):
                source, mask = masks[cell] if depth else rows, masks[target]
                for word in range(len(mask)):
                    mask[word] = source[word] & rows[word]
                counter.sizes[target] = count_common(source, rows)
                target += 1
        built += target - starts[depth]
        counter.masked[depth], starts[depth + 1] = node, target
        counter.mask_depth = depth + 1
    return float(built * (5.0 + 0.2 * masks.shape[1]))


@helper
def _tally_rows(counter: Counter, family: Family) -> tuple[float, int]:
    """Returns the work, and how many configurations the tallies span."""
    partition, count, width = counter.partition, counter.count, family.width
    cells, tallies, child = counter.cells, counter.tallies, partition.codes[family.child]
    depth = max(count - 1, 0)
    work = split_by(partition, counter.parents, depth)
    last = counter.parents[depth] if count else family.child
    stride = partition.spans[depth] if count else 0
    span = max(stride * partition.levels[last], 1)
    if span * width > min(4 * family.rows, len(tallies)):
        work += split_by(partition, counter.parents, count)
        depth, stride, span = count, 0, partition.spans[count]
    labels, codes = partition.labels[depth], partition.codes[last]
    for row in range(len(cells)):
        cells[row] = (codes[row] * stride + labels[row]) * width + child[row]
    for cell in range(span * width):
        tallies[cell] = 0
    for row in range(len(cells)):
        tallies[cells[row]] += 1
    return counter.building_price * work + 0.5 * family.rows, span
