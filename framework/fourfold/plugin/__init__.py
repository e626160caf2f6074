"""What a part is, how parts are found and written, and what the core lends them."""
