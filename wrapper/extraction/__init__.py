"""From a matched page to a result: candidates, one decision for each value, content and metadata."""
