"""The colour-filter pattern that demosaicing leaves."""
