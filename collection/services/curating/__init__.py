"""A campaign's entities: matching names to them, confirming them and correcting them."""
