"""Installs and runs the real storefronts under benchmarks/storefronts."""
