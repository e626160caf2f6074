"""A form as one file of C99, which allocates nothing, and as its header."""
