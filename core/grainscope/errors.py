"""The errors that are meant for the user."""


class GrainscopeError(Exception):
    """A problem that is fully told by its message: one plain sentence, shown without a traceback."""


class SettingsError(GrainscopeError, ValueError):
    """A setting that cannot be used. On the command line it is a wrong call."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""
