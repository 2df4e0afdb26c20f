"""From a matched page to a result: candidates, and one decision for each value."""
