"""The face of the generator's global state."""

from frit import _core

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from frit import array


class RandomState:
    """Acts as a list of one key, the one that draws without a key of their own split.

    `saved = list(state)` saves it, and `state[:] = saved` restores it. A copy or a pickle is that list.
    """

    __slots__ = ()

    def __len__(self) -> int:
        return 1

    def __iter__(self) -> "Iterator[array]":
        yield _core._random_state()

    def __getitem__(self, index: int | slice) -> "Any":
        return list(self)[index]

    def __setitem__(self, index: int | slice, value: "Any") -> None:
        keys = list(self)
        keys[index] = value
        if len(keys) != 1:
            raise ValueError(f"random.state: holds one key, not {len(keys)}")
        _core._set_random_state(keys[0])

    def __reduce__(self) -> tuple[type, tuple[object]]:
        return list, (list(self),)

    def __repr__(self) -> str:
        return repr(list(self))
