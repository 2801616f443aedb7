"""Photos of known truth, and how well the detectors do on them."""
