"""Options that several commands share."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import click

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

KIND = click.Choice(["discrete", "continuous"])


def together(*options: Decorator) -> Decorator:
    """One decorator that adds these options, in this order."""
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


SEARCH_KEYS = ("effort", "max_parents", "test", "level", "alpha")
search_options = together(
    click.option("--effort", type=float, help="Multiplies the work of iterated and tabu."),
    click.option("--max-parents", type=int, metavar="N", help="The most parents of any node."),
    click.option("--test", metavar="NAME", help="Of independence: fisher-z, chi-square or g2."),
    click.option("--level", type=float, help="Of the independence tests.  [default: 0.01]"),
    click.option("--alpha", type=float, help="Of the conservative rule, 0 to 0.5.  [default: 0.4]"),
)
