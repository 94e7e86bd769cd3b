"""From dated prices to a table on which crises can be forecast without seeing the future."""
