"""One question each: prepare, compute, check and word the findings."""
