"""The stages between the routes and the hits. Each takes results and returns new ones."""
