"""Putting text from files and models into messages."""

from collections.abc import Iterable

LISTED = 6
LONGEST_QUOTE = 60


def printable(text: str, keep: str = "") -> str:
    """With a space for each character that a terminal would obey, or that UTF-8 cannot hold."""
    return "".join(c if c.isprintable() or c in keep else " " for c in text)


def quoted(text: object) -> str:
    """Text from a file, shortened and made safe for one line of a terminal."""
    shown = "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(text)[:LONGEST_QUOTE])
    return f"`{shown}...`" if len(str(text)) > LONGEST_QUOTE else f"`{shown}`"


def listed(names: Iterable[object]) -> str:
    """The first few names, and how many more there are."""
    every = list(names)
    shown = ", ".join(map(quoted, every[:LISTED]))
    return f"{shown} and {len(every) - LISTED:,} more" if len(every) > LISTED else shown


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
