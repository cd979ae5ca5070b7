"""Turns an nbgrader source or an Otter master into the files of a native assignment."""
