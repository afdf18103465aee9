"""The shapes of requests and responses. Their field names are a promise to clients."""
