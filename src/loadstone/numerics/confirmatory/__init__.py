"""Confirmatory factor analysis by maximum likelihood, in one group or several."""
