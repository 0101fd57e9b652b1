"""Works out from its source how a shop is started, on a copy of its data."""
