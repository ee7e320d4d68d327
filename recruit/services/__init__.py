"""What can be done with pools, people and crowds. Each service takes an `Actor` first."""
