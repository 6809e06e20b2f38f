"""The named tuples that functions return. This is imported when one is first needed."""

from typing import NamedTuple

from frit import array


class UniqueAllResult(NamedTuple):
    values: array
    indices: array
    inverse_indices: array
    counts: array


class UniqueCountsResult(NamedTuple):
    values: array
    counts: array


class UniqueInverseResult(NamedTuple):
    values: array
    inverse_indices: array
