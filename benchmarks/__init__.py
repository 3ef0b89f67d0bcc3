"""Measurements, and runs on real projects. None of this is a test."""
