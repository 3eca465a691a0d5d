"""Generated data sets on disk."""
