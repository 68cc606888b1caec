"""What will this row do, judging by similar ones?"""
