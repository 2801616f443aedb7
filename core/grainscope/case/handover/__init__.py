"""What leaves a case, and how the other side checks it."""
