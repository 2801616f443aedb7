"""Layers and viewing aids as pictures."""
