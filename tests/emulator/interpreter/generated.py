"""Functions made from text, whose source can be found as a notebook cell's can."""

import cmath
import itertools
import linecache
import math
import operator
from textwrap import dedent

import numba
import numpy as np
from numba import cuda

_TYPES = "boolean int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 float32 float64"
_NAMES = {name: getattr(numba.types, name) for name in [*_TYPES.split(), "complex64", "complex128"]}
_MODULES = {"cuda": cuda, "math": math, "cmath": cmath, "np": np, "operator": operator}
_numbers = itertools.count()


def define(source, name="kernel", **more_globals):
    source, file = dedent(source), f"<generated {next(_numbers)}>"
    linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
    namespace = {"__name__": __name__, **_NAMES, **_MODULES, **more_globals}
    exec(compile(source, file, "exec"), namespace)
    return namespace[name]
