"""A pool's people: finding them, opting them out and erasing them."""
