"""What a case has taken in: the files, where they came from, and what was left out."""
