"""A recognizer as arithmetic: its form, and the pen that builds it."""
