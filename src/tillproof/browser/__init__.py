"""A real Chromium for buyers whose steps need one. Only `steps` imports without Playwright."""
