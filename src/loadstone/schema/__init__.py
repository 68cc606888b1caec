"""What a row is, what each column is for, and the reshaping that follows."""
