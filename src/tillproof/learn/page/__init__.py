"""Reads a page as a buyer would: its controls, its words, its prices and its means of payment."""
