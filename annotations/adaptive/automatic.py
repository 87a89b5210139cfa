def start_due_runs() -> None:
    """Called every second by each background worker."""
