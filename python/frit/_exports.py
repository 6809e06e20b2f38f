"""Hands the functions of the compiled module to the public modules that they belong to."""

from frit import _core


def members_of(module: str) -> dict[str, object]:
    return {
        name.rpartition(".")[2]: value
        for name, value in vars(_core).items()
        if getattr(value, "__module__", None) == module
    }
