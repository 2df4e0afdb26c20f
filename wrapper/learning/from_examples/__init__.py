"""Learning from examples: the values that a user gives name slots of the same template tree."""
