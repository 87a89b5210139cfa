"""Commands that work on files alone: each a module with `add_arguments(parser)` and `run(...)`."""

import pkgutil

COMMANDS = tuple(
    module.name for module in pkgutil.iter_modules(__path__) if module.name != "options"
)
