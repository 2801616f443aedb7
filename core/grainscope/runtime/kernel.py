"""The decorator of the compiled loops."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a serial loop that releases the GIL."""
    return cast(Function, numba.njit(nogil=True, cache=True, fastmath=True, error_model="numpy")(function))
