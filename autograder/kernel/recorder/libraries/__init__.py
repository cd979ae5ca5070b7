"""One module a library. Its `install` arranges for the library to be patched when it is imported."""
