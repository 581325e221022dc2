"""Users' write-ups: starting, reading, building and checking them."""
