"""Derivatives: reverse mode, and the numerical checks that keep it honest."""
