"""From font files to an atlas of glyphs that are what their labels say."""
