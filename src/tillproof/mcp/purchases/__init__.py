"""What the purchase tools do and return."""
