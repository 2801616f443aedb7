"""Shadows and reflections: geometry that survives any compression, from points that the examiner marks."""
