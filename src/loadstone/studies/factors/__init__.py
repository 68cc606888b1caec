"""What do these questions measure?"""
