"""Threads, kernels, text and library versions: what every other part stands on."""
