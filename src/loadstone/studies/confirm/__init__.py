"""Do my scales and hypotheses hold, in every country?"""
