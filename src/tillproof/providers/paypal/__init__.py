"""PayPal: its hosts, its operations, its error codes and its twin."""
