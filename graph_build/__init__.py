"""Audited knowledge graphs from Korean FAQ files."""
