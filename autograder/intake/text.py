"""Text that does not say how it is encoded."""

from charset_normalizer import from_bytes


def decode(data: bytes, legacy: str) -> str:
    """Unicode wherever the bytes allow it, else the `legacy` code page. Empty if it is neither."""
    # A list of names looks like no language, so the library's ratings of the readings are not used.
    readings = from_bytes(
        data, cp_isolation=["utf_8", "utf_16", legacy], threshold=100, preemptive_behaviour=False
    )
    return str(min(readings, key=lambda reading: reading.encoding == legacy, default=""))
