"""Huawei's Ascend, as far as it can be learnt without one: its host API and its data layouts.

Nothing here has run on an Ascend chip.
"""

from . import acl
from .codes import ok
from .diagnostics import AclWarning
from .fractals import pack, unpack
from .launching import Input, Output, launch
from .program import matmul
from .runtime import fresh_runtime

__all__ = [
    "AclWarning",
    "Input",
    "Output",
    "acl",
    "fresh_runtime",
    "launch",
    "matmul",
    "ok",
    "pack",
    "unpack",
]
