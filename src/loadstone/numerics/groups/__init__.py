"""Are there distinct groups, and how far can a clustering be trusted?"""
