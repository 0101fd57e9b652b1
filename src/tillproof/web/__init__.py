"""The dashboard: its pages, its JSON API and its metrics."""
