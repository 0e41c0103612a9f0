"""The systems that run emitters and their particles."""
