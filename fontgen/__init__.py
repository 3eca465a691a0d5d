"""Fonts in, labelled images out. Imports neither Keras nor `recognizer`."""
