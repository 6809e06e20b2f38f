"""The JSON in safetensors files. The compiled module checks what it says."""

import json
from collections import Counter
from typing import Any

from frit import _core
from frit._core import array

METADATA = "__metadata__"


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise ValueError(f"duplicate key {Counter(key for key, _ in pairs).most_common(1)[0][0]!r}")
    return members


def parse(text: bytes, label: str) -> object:
    try:
        return json.loads(text.decode(), object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"load: {label} has no valid safetensors header: {error}") from None


def describe(arrays: dict[str, array], metadata: dict[str, str]) -> str:
    header: dict[str, object] = {METADATA: metadata} if metadata else {}
    places = _core._place_tensors(tuple(arrays), list(arrays.values()))
    for (name, a), (dtype, offsets) in zip(arrays.items(), places, strict=True):
        header[name] = {"dtype": dtype, "shape": a.shape, "data_offsets": offsets}
    return json.dumps(header, ensure_ascii=False, separators=(",", ":"))
