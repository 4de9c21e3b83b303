"""OpenAPI documents and tool lists, and what people add to them."""
