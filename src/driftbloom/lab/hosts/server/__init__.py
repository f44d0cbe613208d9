"""The server host: a thread for each tab, and a WebSocket to its page."""
