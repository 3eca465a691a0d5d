"""From an atlas to crops that look photographed."""
