"""`diktat mcp`: a seat for a language model, as tools of the Model Context Protocol."""
