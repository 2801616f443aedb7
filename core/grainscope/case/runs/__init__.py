"""The runs of the tests: making them, keeping them, and which results stand."""
