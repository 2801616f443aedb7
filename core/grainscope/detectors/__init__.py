"""The tests: a folder for each trace."""
