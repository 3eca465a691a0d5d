"""Recipes, plans and feeds, without Keras."""
