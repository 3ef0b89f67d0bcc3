"""What the wave-size and atomics rules share. A rule imports it only once a file has passed a cheap test."""
