"""What other files say. Each answer is worked out on first need, and remembered."""
