"""The `Analysis`: how detectors' results are combined, stored and drawn."""
