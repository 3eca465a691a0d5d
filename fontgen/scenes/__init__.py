"""Whole scenes, composed from the stages that make crops."""
