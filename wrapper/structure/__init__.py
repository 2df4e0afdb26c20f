"""What a reader sees on one page: its labels, its lists, its subject and its pager."""
