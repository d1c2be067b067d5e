"""Questions to the index that need no ranking: filters, names, links, lists and the graph."""
