"""What each column is for: its facts, role, missing codes and meaning."""
