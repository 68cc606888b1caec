"""Which groups are there in this table?"""
