"""Calls to outside servers, by HTTP and SMTP, each within a deadline."""
