"""A question becomes ranked, cited hits. pipeline.py is the place to start."""
