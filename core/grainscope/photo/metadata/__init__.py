"""What a file says about itself. Anyone can write it, so it is reported as recorded and never as fact."""
