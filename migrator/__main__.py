import os
import sys

# `python -m` puts the working folder first, where a file of the scanned project could shadow a module.
if sys.path[0] == os.getcwd():
    del sys.path[0]

from migrator.cli import main

main(prog_name="migrate")
