"""Turns the fixes that rules return into new file contents, and writes them.

`writer.py` is the only module of the program that writes to a project's files.
"""
