"""The evaluator itself: one handler for each kind of syntax node. Rules enter through `tracing` alone."""
