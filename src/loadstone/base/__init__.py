"""What every layer may import: errors, progress, option declarations and wording helpers."""
