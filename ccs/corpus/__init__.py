"""Dialogue types, validation, file formats, upstream text and the built-in corpora."""
