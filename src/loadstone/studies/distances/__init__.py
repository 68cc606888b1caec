"""How far apart are these countries, firms or customers?"""
