"""Questions about absolute folder paths."""

import os


def folders_up(folder: str) -> list[str]:
    """An absolute folder and all those above it, nearest first."""
    folders = [folder]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    return folders


def is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")
