"""Read a table as people really save it, and turn it into a model's inputs. This needs pandas.

A table passes through these modules in turn:

    grid      splits the file's text into cells
    header    finds where the table starts, and whether its first row names the columns
    layout    names the columns, and removes titles, comments and footers
    column    reads one column's cells as numbers or as categories
    choice    chooses the label and the features among the columns
    features  turns a feature's cells into inputs of the model
    loader    splits the rows into the three data sets
    model     saves the trained model, and labels new rows

All of them use `settings`, which holds the user's flags and the limits, and `cells`, which reads
the text of a single cell. `report` prints what was found. `arrays` is a shortcut for tables whose
columns are known in advance.
"""
