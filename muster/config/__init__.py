"""Where the settings come from: environment variables and the home folder."""
