"""`muster serve`: the web server and the job runners, as supervised child processes."""
