"""Which files a run covers, and their bytes: project roots, git, listing, reading and selection.

Nothing here reads a file's syntax, and nothing here writes.
"""
