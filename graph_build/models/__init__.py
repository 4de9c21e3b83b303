"""The optional models: an embedder and an LLM."""
