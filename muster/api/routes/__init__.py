"""The routes that belong to no app: jobs, the team, keys and webhooks."""
