"""What people say: notes, verdicts, the second review, and what is still open."""
