"""The command, with the sample rules in place of the real ones. It first runs the code in SABOTAGE."""

import os
import runpy

import migrator.rules

migrator.rules.__path__ = [os.path.join(os.path.dirname(__file__), "sample_rules")]
exec(os.environ.get("SABOTAGE", ""))
runpy.run_module("migrator", run_name="__main__")
