"""Works out, from values alone, which rows of the data set a table holds and what shaped its columns."""
