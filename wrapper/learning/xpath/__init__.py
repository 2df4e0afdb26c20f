"""XPaths that give a wrapper's values in other tools."""
