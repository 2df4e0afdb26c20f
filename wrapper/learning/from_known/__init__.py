"""Teaching from rows that a user already has, which are mostly right."""
