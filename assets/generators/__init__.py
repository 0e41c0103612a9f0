"""Scripts that draw the built-in pack and the pictures in the docs. Run them from the checkout with `python -m`."""
