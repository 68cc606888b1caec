"""What would each person like next?"""
