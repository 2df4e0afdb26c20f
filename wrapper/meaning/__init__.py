"""One trained model that says which part of a page is which field, on any site."""
