"""Does my scale hold, in every country?"""
