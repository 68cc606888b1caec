"""Findings as a PowerPoint deck: `outline` chooses the slides, and `deck` lays them out on a `template`."""
