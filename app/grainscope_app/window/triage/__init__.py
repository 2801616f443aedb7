"""The list of exhibits: as a table and a gallery for triage, and as a strip beside the viewer."""
