"""Forming crowds, explaining them and changing them."""
