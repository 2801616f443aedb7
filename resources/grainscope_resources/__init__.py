"""Data files of Grainscope, read with `importlib.resources`."""
