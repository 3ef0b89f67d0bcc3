"""Reads GPU code as each compiler pass sees it, and evaluates it.

Code here says what a function does, as a list of events. It makes no findings: the wave rules do that.
docs/evaluator.md is the introduction.
"""
