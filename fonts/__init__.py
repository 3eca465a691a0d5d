"""The catalogue of default fonts. Installed as `scenetext_fonts`."""
