"""Displays and number plates: drawn flat, and then photographed alone or hung in a scene."""
