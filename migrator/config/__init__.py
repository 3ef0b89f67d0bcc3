"""What the user tells the tool: flags, the settings file, and the checks of their values.

Nothing here reads a project's sources.
"""
