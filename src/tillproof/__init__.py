"""tillproof shows whether a shop's checkout takes money correctly."""

__version__ = "0.1.0"
