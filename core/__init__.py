"""What generating and recognising both use."""
