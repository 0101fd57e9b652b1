"""Holds the twin to PayPal's OpenAPI files and recorded traffic, both outside the project."""

from support import ROOT

SOURCES = ROOT.parent / "shared" / "paypal"
