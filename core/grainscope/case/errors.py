"""What can go wrong with a case."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from grainscope.errors import GrainscopeError


class CaseError(GrainscopeError):
    """The case cannot do what was asked."""


class CaseInUse(CaseError):
    """Another program has the case open for writing."""


class ReadOnlyCase(CaseError):
    """The case can be looked at, but not changed."""


class Altered(CaseError):
    """Something in the case is no longer as it was recorded."""


@contextmanager
def writing_to(place: Path) -> Iterator[None]:
    """Turn a failure to write into a message that names the cause."""
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        if isinstance(error, OSError):
            full, cause = error.errno == errno.ENOSPC, error.strerror or str(error)
        else:
            full, cause = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL, str(error)
        if full:
            raise CaseError(
                f"The disk that holds {place} is full. Nothing saved earlier is lost: free some space and try again."
            ) from error
        raise CaseError(f"Cannot write to {place} ({cause}). Nothing saved earlier is lost.") from error
