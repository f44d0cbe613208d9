"""The laboratory: a session, the page that shows it, and the hosts that join the two."""
