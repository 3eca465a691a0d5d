"""The model folder, and the models that ship."""
