"""Typed relations between entities, each with the sentence that states it."""
