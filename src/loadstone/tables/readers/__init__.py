"""The readers of each format, which turn a file or frame into named cells."""
