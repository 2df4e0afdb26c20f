"""From the address of a listing to one table: a thin pipeline over the crawler, learning and applying."""
