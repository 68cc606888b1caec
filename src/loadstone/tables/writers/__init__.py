"""The writers, which hand rows back as a file or frame."""
