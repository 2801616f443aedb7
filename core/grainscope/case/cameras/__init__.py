"""The cameras of a case, with their fingerprints, matches and controls."""
