"""What can be learned from a fit and from many plans."""
