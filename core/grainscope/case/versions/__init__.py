"""The versions of a case's pictures: groups and comparisons."""
