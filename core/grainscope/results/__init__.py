"""An `Analysis` as JSON and as files."""
