"""Scripts that draw the generated part of the built-in pack. `build_pack` runs them all."""
