"""What can be asked of an exhibit. Each examination is one module, named in `registry`."""
