"""The facts of the build: which releases and GPUs a project builds with, and how that is known.

Code here reads many files of a project to answer one question. It makes no findings.

What a rule asks, each with the project and a source:

- `amd_sources.built_for_amd`: skip the file if it `is_ruled_out`; it may also have a `doubt`.
- `gpu_targets.gpus_for`, `widths_for` and `doubt_about_width`.
- `rocm.rocm_for` and `doubt_about_release`, with the releases in `data.rocm_releases.rocm_removals`.
- `include_graph.includes`, `included_paths`, `includers`, and `amd_commands` for the database's `-D`.

A doubt is a sentence, and empty if the fact is established. `Finding.in_doubt` makes the note from it.
"""
