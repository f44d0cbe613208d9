"""The cellular systems, one folder each, and the protocol that they meet."""
