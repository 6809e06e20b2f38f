"""Reading the print options, and changing them for a while."""

from frit import _core


class PrintOptions:
    """How arrays print: with `precision` decimals, or up to six significant digits if that is -1."""

    __module__ = "frit"

    def __init__(self, precision: int = -1) -> None:
        self.precision = precision

    def __repr__(self) -> str:
        return f"PrintOptions(precision={self.precision})"


def get_printoptions() -> PrintOptions:
    """The options that set_printoptions last set."""
    return PrintOptions(_core._get_print_precision())


class printoptions:
    """A context in which set_printoptions(precision) holds, for the whole process."""

    __module__ = "frit"

    def __init__(self, precision: int = -1) -> None:
        self._precision = precision
        self._outer: list[int] = []

    def __enter__(self) -> "printoptions":
        outer = _core._get_print_precision()
        _core.set_printoptions(self._precision)
        self._outer.append(outer)
        return self

    def __exit__(self, *exception: object) -> None:
        _core.set_printoptions(self._outer.pop())


get_printoptions.__module__ = "frit"
