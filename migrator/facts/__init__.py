"""The facts of the build: which releases and GPUs a project builds with, and how that is known.

Code here reads many files of a project to answer one question. It makes no findings.
"""
