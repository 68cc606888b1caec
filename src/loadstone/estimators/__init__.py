"""Thin scikit-learn classes and public functions over `numerics`."""
