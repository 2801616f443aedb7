"""The File panel: what a file says about itself, apart from its pixels."""
