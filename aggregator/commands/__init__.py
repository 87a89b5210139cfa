"""Commands that work on files alone: each a module with `add_arguments` and `run`."""
