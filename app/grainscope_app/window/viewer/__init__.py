"""The viewer. `sources`, `layers` and `viewpoint` are models without Qt; the rest draws them."""
