"""Keeps scores' machine code, as opaque bytes, for those who only pass it on."""

MOST_BYTES = 16 << 20


class CodeCache:
    """It holds the code that was used most recently, by the text that it was compiled from."""

    def __init__(self) -> None:
        self._codes: dict[str, bytes] = {}
        self._bytes = 0

    def get(self, text: str) -> bytes:
        """Empty if there is none."""
        if packed := self._codes.pop(text, b""):
            self._codes[text] = packed
        return packed

    def put(self, text: str, packed: bytes) -> None:
        if packed:
            self._drop(text)
            self._codes[text] = packed
            self._bytes += len(text) + len(packed)
        while self._bytes > MOST_BYTES:
            self._drop(next(iter(self._codes)))

    def _drop(self, text: str) -> None:
        if packed := self._codes.pop(text, b""):
            self._bytes -= len(text) + len(packed)
