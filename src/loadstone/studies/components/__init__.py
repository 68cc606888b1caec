"""Can fewer columns say the same?"""
