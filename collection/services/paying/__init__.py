"""Credits, the budget and payouts."""
