"""The list of exhibits: as a table for triage, and as a strip beside the viewer."""
