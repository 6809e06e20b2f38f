"""Random numbers, from explicit keys or a global state."""

from frit import _exports
from frit._random_state import RandomState as _RandomState

globals().update(_exports.members_of(__name__))

state = _RandomState()
