"""Managing a campaign's workers."""
