"""From sample pages to a template and its rules."""
