"""The `sensor` test: regions that lack the fingerprint which the rest of the photo carries."""
