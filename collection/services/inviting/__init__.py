"""Finding people for a campaign, and writing to them."""
