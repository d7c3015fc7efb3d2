"""The scripts' figures as text: Markdown tables, and estimates with their 95% intervals."""

from collections.abc import Iterable, Sequence

from numpy.typing import ArrayLike

from lsfe.evaluation.intervals import Interval, mean_interval, ratio_interval


def print_row(*cells: object) -> None:
    """Flushed, since the next row may take minutes."""
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_head(*names: object, title: str = "") -> None:
    """Begin a table. The blank line parts it from whatever came before."""
    print(f"\n{title}\n" if title else "")
    print_row(*names)
    print_row(*["---"] * len(names))


def print_table(names: Sequence[object], rows: Iterable[Iterable[object]]) -> None:
    print_head(*names)
    for row in rows:
        print_row(*row)


def shown(interval: Interval, form: str = ".2f") -> str:
    """As `0.28 (0.23 to 0.34)`, less whatever the data cannot give."""
    estimate, low, high = interval
    if estimate is None:
        return "undefined"
    return f"{estimate:{form}}" + ("" if low is None else f" ({low:{form}} to {high:{form}})")


def shown_mean(values: ArrayLike, form: str = ".1f") -> str:
    return shown(mean_interval(values), form)


def shown_ratio(numerators: ArrayLike, denominators: ArrayLike, form: str = ".2f") -> str:
    return shown(ratio_interval(numerators, denominators), form)


def shown_margin(values: ArrayLike, form: str = ".3f") -> str:
    """A mean as `0.584 ± 0.022`, for tables whose brackets hold something else."""
    mean, _, high = mean_interval(values)
    return f"{mean:{form}}" + ("" if mean is None or high is None else f" ± {high - mean:{form}}")
