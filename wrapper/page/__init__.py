"""From bytes to one normalised tree, and the text that a reader sees in it."""
