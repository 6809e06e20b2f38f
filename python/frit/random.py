"""Random numbers."""

from frit import _exports

globals().update(_exports.members_of(__name__))
