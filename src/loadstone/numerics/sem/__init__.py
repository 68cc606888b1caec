"""Structural equation models, of which a confirmatory factor model is one, in one group or several."""
