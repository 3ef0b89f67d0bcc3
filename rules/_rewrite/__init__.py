"""The rewrites onto the kernel set, and of lists of targets.

Each one rewrites only what it wholly understands, and otherwise raises `NotRewritten` with the reason.
"""
