"""What a sample says."""
