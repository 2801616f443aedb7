"""Rebuilding the calibration and the error rates from photos of known truth."""
