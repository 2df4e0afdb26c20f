"""Learning from examples: the values that a user gives name locators of the same template tree."""
