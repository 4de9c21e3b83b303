"""Measurements of a build, and the audit that judges them."""
