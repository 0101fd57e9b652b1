"""PayPal's own sandbox, behind the interface that the twin has."""
