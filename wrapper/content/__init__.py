"""A page's main text as Markdown, with its sections and metadata."""
