"""What would each person rate highly?"""
