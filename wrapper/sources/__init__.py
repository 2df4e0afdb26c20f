"""Where pages come from: files, folders, archives and crawls."""
