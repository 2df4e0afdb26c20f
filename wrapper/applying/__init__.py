"""From a page to a result: by a wrapper, by meaning where its template is gone, or with no wrapper."""
