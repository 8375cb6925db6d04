"""What a plan may do. Rules are read here, once, and everything else asks the result."""
