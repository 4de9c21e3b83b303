"""Graphs of agent skills: which skill needs, follows, resembles or replaces which."""
