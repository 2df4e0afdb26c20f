"""The base of everything in a wrapper file."""

from msgspec import Struct


class Part(Struct, omit_defaults=True, forbid_unknown_fields=True, eq=False):
    """Defaults are left out of the file, and an unknown key in it is damage."""
