"""The failures that a user is told about in one line."""


class MigrateError(Exception):
    """The run cannot do what was asked. The message is complete, and the exit status is 2."""
