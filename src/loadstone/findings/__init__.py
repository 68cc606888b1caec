"""Plain data that says what a study found."""
