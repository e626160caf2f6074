"""Honest errors: the whole design is repeated inside every fold."""
