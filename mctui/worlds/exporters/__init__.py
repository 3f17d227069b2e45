"""Worlds in the forms that editors and other tools take."""
