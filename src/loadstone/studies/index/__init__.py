"""How do these countries or firms rank?"""
