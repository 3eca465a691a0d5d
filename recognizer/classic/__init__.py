"""The published method (Fiala, 2014). Only the `reproduce` command imports this package."""
