"""One small file a rule; the engine finds them at run time."""
