"""Noise and fine detail."""
