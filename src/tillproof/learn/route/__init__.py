"""The rules that find a route from a shop's first page to its payment step."""
