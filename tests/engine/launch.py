"""The command with the sample rules in place of the real ones. An expression may precede it, in SABOTAGE."""

import os

import migrator.rules

migrator.rules.__path__ = [os.path.join(os.path.dirname(__file__), "sample_rules")]
exec(os.environ.get("SABOTAGE", ""))

from migrator.cli import main  # noqa: E402

main(prog_name="migrate")
