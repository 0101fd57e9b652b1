"""A guarded visit to a live shop. Nothing here lets an order be placed."""
