"""Shadows, reflections, perspective and the sun: geometry from points that the examiner marks."""
