"""Reads GPU code as each compiler pass sees it.

Code here says what a function computes. It makes no findings: the wave rules do that.
"""
