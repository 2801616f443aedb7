"""The parts of Compare that lay two versions of a picture on each other."""
