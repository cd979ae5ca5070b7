"""Other systems' formats, one module or package each."""
