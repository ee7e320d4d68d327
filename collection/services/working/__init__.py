"""What a worker does: joining, taking a task, and answering or checking."""
