"""Which camera, messenger or program writes files that are built like this one."""
