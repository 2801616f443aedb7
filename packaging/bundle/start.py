"""The bundle's entry point."""

import os
import sys

import placeholders

from grainscope_app.cli import main

placeholders.install()
os.environ["NUMBA_CACHE_LOCATOR_CLASSES"] = "kernel_cache.UserCache,kernel_cache.TemporaryCache"
if sys.argv[1:] == ["-P", "-m", "grainscope.helpers"]:  # As Python would be called.
    from grainscope.helpers import serve

    serve()
else:
    sys.exit(main())
