"""Signed messages to a workspace's own servers. Other apps call `services.announce`."""
