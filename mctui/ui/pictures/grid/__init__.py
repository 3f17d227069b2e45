"""The picture of a grid."""
