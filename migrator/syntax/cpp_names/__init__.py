"""Reads the names in C++ code: what qualifies a name, which scope it stands in, and where it is declared.

These readers start at one word and look at the tokens around it, so no parse error elsewhere can hide it.
"""
