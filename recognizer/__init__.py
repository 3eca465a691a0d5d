"""Labelled images in, a model and its answers out."""
