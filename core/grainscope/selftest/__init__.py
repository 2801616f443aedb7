"""Known answers that show an installation to be whole, and the validation record that lists them."""
