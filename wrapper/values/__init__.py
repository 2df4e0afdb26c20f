"""What a text is: its form, its parts, and the number, price, date or duration that it states."""
