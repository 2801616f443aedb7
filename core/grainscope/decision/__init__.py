"""From what the detectors measured to findings, leads and rarity."""
