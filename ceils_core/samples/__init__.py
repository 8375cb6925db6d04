"""The samples that ship with the product, and the paper's experiments on them."""
