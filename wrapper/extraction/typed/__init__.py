"""Reading a text as a number, a price, a date or a duration. What could mean two things is refused."""
