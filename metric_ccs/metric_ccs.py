from ccs.ccs import CCS  # noqa: F401
