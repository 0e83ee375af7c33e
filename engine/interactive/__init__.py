"""For a person at a search box: query syntax, snippets, spelling and similar documents."""
