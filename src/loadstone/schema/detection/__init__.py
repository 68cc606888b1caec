"""What a row is: an order, a rating, a respondent, a country in a year, or a line of a correlation matrix."""
