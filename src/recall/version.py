"""The release number, in a module of its own so that reading it imports nothing."""

__version__ = "1.2.0"
