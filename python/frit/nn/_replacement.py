"""Puts the leaves of one tree in their places in another."""

from collections.abc import Container
from typing import Any


class Replacement:
    """Replaces the leaves of one kind, arrays or modules. A refusal changes nothing."""

    def __init__(self, op: str, kind: type, strict: bool) -> None:
        self._op = op
        self._kind = kind
        self._strict = strict
        self._assignments: list[tuple[Any, Any, Any]] = []

    def apply(self, target: Any, source: Any) -> None:
        self._match(target, source, ())
        for container, key, value in self._assignments:
            container[key] = value

    def _refuse(self, problem: str, path: tuple[Any, ...]) -> None:
        if self._strict:
            raise ValueError(f"{self._op}: {problem} {'.'.join(map(str, path))!r}")

    def _match(self, target: Any, source: Any, path: tuple[Any, ...]) -> None:
        named = isinstance(source, dict)
        if not named and not isinstance(source, list):
            self._refuse(f"an invalid type, {type(source).__name__}, was given for", path)
            return
        present: Container[Any]
        if named:
            present = target if isinstance(target, dict) else ()
        else:
            present = range(len(target) if isinstance(target, list) else 0)
        for key, new in source.items() if named else enumerate(source):
            if key not in present:
                self._refuse("the module has nothing named", (*path, key))
            elif isinstance(new, self._kind) and isinstance(target[key], self._kind):
                self._assignments.append((target, key, new))
            else:
                self._match(target[key], new, (*path, key))
