"""Many pages: workers, outputs, resuming, and pages of mixed templates."""
