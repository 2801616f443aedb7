"""Video: its frames by number, how its container and stream are built, its timeline, and its versions."""
