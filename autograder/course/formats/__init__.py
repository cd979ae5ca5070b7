"""The formats of a data set. Each reads its files as one table, and writes changed values back."""
