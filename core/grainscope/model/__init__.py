"""The things that the other parts hand to each other: maps, outlines, findings, settings."""
