"""The steps of the jobs that build index segments and publish them."""
