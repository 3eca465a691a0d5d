"""The published method (Fiala, 2014). The default path never imports this package."""
