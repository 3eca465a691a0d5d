"""Whole photographs: finding their words, reading them, and setting them in order."""
