"""The study behind `calibration.json` and `error_rates.json`."""
