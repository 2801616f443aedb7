"""Copied regions. `search` runs the steps in order; `detector` puts the result into words and maps."""
