"""The site: settings, commands, workspaces and jobs. Importing this package does not import Django."""
