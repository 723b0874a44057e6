"""Files and archives, read as a stream of records. Nothing here knows a vendor."""
