"""Many systems on many tables, over shared splits."""
