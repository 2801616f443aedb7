"""The stages of "Zero-Shot Color Image Manipulation Localization via Noise Residual Artifact Pattern Analysis"."""
