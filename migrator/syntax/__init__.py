"""Readers of languages: where statements, comments, conditions and variables stand in one file.

A reader sees one file at a time. It knows the language, and nothing about the libraries that the file uses.
"""
