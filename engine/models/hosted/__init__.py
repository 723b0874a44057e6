"""The gateways through which every request to a hosted model goes."""
