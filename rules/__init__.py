"""One file per rule, which holds that rule's logic and its manual page. `migrator.registry` finds them.

A name that starts with an underscore is no rule, but code that several rules share. Rules do no I/O: they ask
the project, and return findings.
"""
