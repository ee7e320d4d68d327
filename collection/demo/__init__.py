"""A made-up community of birdwatchers, and simulated workers, to show Muster with no data of your own."""
