"""The desktop window. `launch.open_window` starts it."""
