"""What a wrapper is: a tree of places, the rules that read it, and the file that holds both."""
