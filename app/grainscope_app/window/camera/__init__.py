"""Reference photos, fingerprints, matching, controls and grouping within a case."""
