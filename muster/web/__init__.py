"""What every page shares: lists, forms, downloads and headers."""
