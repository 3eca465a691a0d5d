"""From probabilities to text and its confidence."""
