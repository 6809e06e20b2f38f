"""The face of the generator's global state."""

from frit import _core
from frit._core import array


class RandomState:
    """Acts as a list of one key, the one that draws without a key of their own split.

    `saved = list(state)` saves it, and `state[:] = saved` restores it. A copy or a pickle is that list.
    """

    __slots__ = ()

    def __len__(self) -> int:
        return 1

    def __getitem__(self, index: int | slice) -> "array | list[array]":
        return [_core._random_state()][index]

    def __setitem__(self, index: int | slice, value: "array | list[array]") -> None:
        keys = value if isinstance(index, slice) else [value]
        if len(keys) != 1 or range(1)[index] not in (0, range(1)):
            raise ValueError("random.state: holds exactly one key")
        _core._set_random_state(keys[0])

    def __reduce__(self) -> tuple[type, tuple[object]]:
        return list, (self[:],)

    def __repr__(self) -> str:
        return repr(self[:])
