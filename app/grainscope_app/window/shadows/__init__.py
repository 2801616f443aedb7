"""The shadows and reflections tool of the viewer."""
